"""The kinds of a condition on codes, for the kernel and for those who load without it."""

AT_LEAST, AT_MOST, ONE_OF, MISSING, KNOWN = range(5)
