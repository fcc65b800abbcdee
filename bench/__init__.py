"""macrame against its peers; run `python -m bench --help`."""
