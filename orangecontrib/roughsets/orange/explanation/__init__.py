"""Reasons and what-ifs for any of Orange's models."""
