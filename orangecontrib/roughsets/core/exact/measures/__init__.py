"""How good is a set of attributes?"""
