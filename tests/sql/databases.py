"""Databases that hold one table. `make test-sql` adds the three servers that it has started."""

import json
import os
import sqlite3
from contextlib import closing

import numpy as np
from sqlglot import exp

from orangecontrib.roughsets.orange.sql.dialects import DIALECTS

SERVERS = json.loads(os.environ.get("ROUGHSETS_SQL_SERVERS", "{}"))
NAMES = ["sqlite", "duckdb", *SERVERS]


def connect(name):
    if name == "sqlite":
        return sqlite3.connect(":memory:")
    if name == "duckdb":
        import duckdb

        return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    if name == "postgresql":
        import pg8000

        connection = pg8000.connect(database="postgres", **SERVERS[name])
        connection.autocommit = True
        connection.run("SET TIME ZONE 'Asia/Tokyo'")  # no result may depend on it
        return connection
    import pymysql

    return pymysql.connect(autocommit=True, **SERVERS[name])


class Database:
    def __init__(self, server):
        self.name = "mysql" if server == "mariadb" else server  #: the dialect's
        self.dialect = DIALECTS[self.name]
        self._connection = connect(server)
        self._cursor = self._connection.cursor()

    def close(self):
        self._connection.close()

    def load(self, columns, types=None, table="t"):
        """Make the table from lists of texts, None being NULL. `types` are DuckDB's names."""
        headings = ["place INTEGER"]
        for name in columns:
            kind = exp.DataType.build((types or {}).get(name, "TEXT"), dialect="duckdb")
            headings.append(f"{self.dialect.identifier(name)} {self._type(kind)}")
        rows = [
            f"({place}, {', '.join(self._write(exp.convert(cell)) for cell in row)})"
            for place, row in enumerate(zip(*columns.values(), strict=True))
        ]
        self._cursor.execute(f"DROP TABLE IF EXISTS {table}")
        self._cursor.execute(f"CREATE TABLE {table} ({', '.join(headings)})")
        self._cursor.execute(f"INSERT INTO {table} VALUES {', '.join(rows)}")

    def _type(self, kind):
        if self.name == "mysql" and kind.is_type("timestamp", "timestampntz"):
            return "DATETIME"
        return self._write(kind)

    def _write(self, expression):
        return expression.sql(self.dialect.sqlglot_name)

    def load_table(self, table):
        """Load the attributes of an Orange table, numbers as doubles."""
        columns = {}
        types = {}
        for variable in table.domain.attributes:
            is_number = variable.is_continuous and not variable.is_time
            show = float if is_number else variable.str_val
            cells = table.get_column(variable)
            columns[variable.name] = [None if np.isnan(x) else show(x) for x in cells]
            types[variable.name] = "DOUBLE" if is_number else "TEXT"
        self.load(columns, types)

    def query(self, sql):
        self._cursor.execute(sql)
        rows = [tuple(row) for row in self._cursor.fetchall()]
        if self.name == "mysql":  # a warning would be an error where the result is stored
            self._cursor.execute("SHOW WARNINGS")
            assert not self._cursor.fetchall()[:1]
        return rows

    def rows(self, sql):
        return self.query(f"SELECT {sql} FROM t ORDER BY place")

    def select(self, sql):
        return [cell for (cell,) in self.rows(sql)]

    def predict(self, model):
        return self.select(model.to_sql(dialect=self.name))


def by_sqlite(model, table):
    with closing(Database("sqlite")) as database:
        database.load_table(table)
        return database.predict(model)


def predicted(model, table):
    return [model.domain.class_var.values[int(label)] for label in model(table)]
