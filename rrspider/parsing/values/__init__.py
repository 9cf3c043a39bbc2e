"""Recognises and reads prices, numbers and dates. Naming, asked fields and export all use these functions.

`kinds` says what a text is and finds values in it; `amounts`, `numbers` and `dates` turn a text into a typed value.
"""
