"""Which columns are worth a closer look: what each one alone tells about the decision."""
