"""Give a database's unused space back to the disk."""

from sqlalchemy import Connection, Engine, text

from plywave.db.models import Base


def compact(engine: Engine, is_idle: bool) -> tuple[int, int]:
    """Returns the bytes before and after. Rewriting locks jobs out, so it is done only if idle."""
    tables = ", ".join(Base.metadata.tables)
    with engine.connect().execution_options(
        isolation_level="AUTOCOMMIT", plywave_bare=True
    ) as bare:
        before = _size(bare)
        if engine.dialect.name == "postgresql":
            bare.exec_driver_sql(f"VACUUM FULL {tables}" if is_idle else f"VACUUM {tables}")
        elif is_idle:
            bare.exec_driver_sql("VACUUM")
        return before, _size(bare)


def _size(connection: Connection) -> int:
    query = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
    if connection.dialect.name == "postgresql":
        sizes = (f"pg_total_relation_size('{table}')" for table in Base.metadata.tables)
        query = f"SELECT {' + '.join(sizes)}"
    return int(connection.scalar(text(query)))
