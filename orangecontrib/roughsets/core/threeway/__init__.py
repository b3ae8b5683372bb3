"""Three-way decisions about cases: yes, no or a human, and dear tests only for the doubtful."""
