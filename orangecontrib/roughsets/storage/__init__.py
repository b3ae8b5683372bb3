"""What users keep: the recipe, and what earlier releases saved."""
