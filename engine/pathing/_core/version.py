"""The release of the library."""

VERSION = "1.1.0"
