"""Maps the top-level tutorials and icons into the package. The rest is in pyproject.toml."""

from setuptools import find_namespace_packages, setup

PACKAGE = "orangecontrib.roughsets"
MAPPED = {f"{PACKAGE}.{folder}": folder for folder in ("tutorials", "icons")}

setup(
    packages=[
        *find_namespace_packages(include=[f"{PACKAGE}*"], exclude=["*__pycache__"]),
        *MAPPED,
    ],
    package_dir={PACKAGE: "orangecontrib/roughsets", **MAPPED},
    package_data={"": ["*.ows", "*.csv", "*.svg", "*.html", "*.css", "*.png", "py.typed"]},
)
