"""The additive model: each granule of each column has points, and a row's points add up."""
