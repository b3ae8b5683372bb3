"""Moved to fit_gam.py."""

from .fit_gam import SWEEPS, fit_additive

__all__ = ["SWEEPS", "fit_additive"]
