"""The tolerant layer in front of the grammar: it takes rules as people say them, and the grammar judges the meaning.

Its words are data: `everyday.toml` here, which explains the format, and the file of that name in each vocabulary.
"""
