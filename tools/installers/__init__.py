"""The library versions of Orange's installers, and the check that the add-on suits them."""
