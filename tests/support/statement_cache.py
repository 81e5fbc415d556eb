"""Let the SQLite databases of all tests share the statements that SQLAlchemy has compiled.

Each test has a new database, and compiling for it takes longer than a small job does.
"""

from sqlalchemy import create_engine

_FIRST = create_engine("sqlite://", query_cache_size=2000)
_FIRST.connect().close()  # its dialect then knows SQLite's version


def create_sharing_engine(url, **options):
    engine = create_engine(url, **options)
    if engine.name == "sqlite":  # a statement is cached for one instance of a dialect
        engine.dialect, engine._compiled_cache = _FIRST.dialect, _FIRST._compiled_cache
    return engine
