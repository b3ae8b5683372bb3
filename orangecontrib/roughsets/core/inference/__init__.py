"""Questions of evidence, each asked in one place."""
