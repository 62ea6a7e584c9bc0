"""The release of the library."""

VERSION = "2.0.0"
