"""The standard accuracy cases: real data with some known cells hidden."""

from accuracy import cases, published, records

CASES = cases.CASES + published.CASES + records.CASES
