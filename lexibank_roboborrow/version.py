"""The release number, from which the build takes the version of the package."""

__version__ = "2.0.0"
