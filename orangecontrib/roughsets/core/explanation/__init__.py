"""Why a row got its answer from any model, and what would turn it."""
