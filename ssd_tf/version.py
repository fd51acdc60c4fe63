"""The release. CHANGELOG.md says what each one changed."""

VERSION = "0.3.0"
