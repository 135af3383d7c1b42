"""The version of the code that is running. The one that is installed may since have changed."""

__version__ = "0.4.0"
