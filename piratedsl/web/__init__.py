"""The templates, styles and scripts that all pages share, whether served or saved as one file."""
