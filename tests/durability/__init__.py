"""Random histories of changes, kills and restarts, checked against what docs/saving.md promises.

`ledger.py` and `client.py` hold the promises, `facts.py` what is compared, and `changes.py` and `moves.py`
what may be done. `history.py` plays them. A seed fixes the choices, though not the moment at which each kill lands.
"""
