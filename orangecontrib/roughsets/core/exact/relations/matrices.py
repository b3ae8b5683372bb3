class Matrices:
    allowance = 0
