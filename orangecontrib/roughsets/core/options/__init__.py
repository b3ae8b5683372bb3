"""How settings are declared and checked."""
