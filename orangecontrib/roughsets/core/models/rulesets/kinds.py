"""What the kernel that chooses a condition shares with code that loads without it."""

#: The kinds of a condition on codes.
AT_LEAST, AT_MOST, ONE_OF, MISSING, KNOWN = range(5)
#: The places in the kernel's answer. For a cut, the last two hold the codes on either side of it.
#: For a set, they count its codes and all that occur.
MERIT, COST, COLUMN, KIND, FIRST, SECOND = range(6)
