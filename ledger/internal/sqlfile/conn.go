package sqlfile

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net/url"
	"time"

	"github.com/mattn/go-sqlite3"
)

// Conn is a connection inside a transaction, for one goroutine at a time.
type Conn struct {
	file       *File
	sqlite     *sqlite3.SQLiteConn
	statements map[string]*sqlite3.SQLiteStmt
	patience   time.Duration
	lock       writerLock // held with the file's turn; nil for a reader
}

// Row is one result. A cell of another type than asked for reads as zero.
type Row []driver.Value

// Int returns cell i as an integer.
func (r Row) Int(i int) int64 { return cell[int64](r, i) }

// Bytes returns cell i as a blob, which the caller may keep.
func (r Row) Bytes(i int) []byte { return cell[[]byte](r, i) }

// Text returns cell i as a string.
func (r Row) Text(i int) string { return cell[string](r, i) }

func cell[T any](r Row, i int) T {
	value, _ := r[i].(T)
	return value
}

func (c *Conn) connect(ctx context.Context) error {
	f := c.file
	if err := f.ensureInPlace(); err != nil {
		return err
	}
	// Waiting is left to retry, which can be cancelled. The driver's default of
	// synchronous=NORMAL can lose acknowledged commits.
	options := url.Values{"mode": {"rw"}, "_busy_timeout": {"0"}, "_mutex": {"no"}, "_sync": {"FULL"}}
	if f.RollbackJournal {
		options.Set("_sync", "EXTRA") // also syncs the journal's removal
	}
	if f.ReadOnly {
		options.Set("mode", "ro")
	}
	address := url.URL{Scheme: "file", Path: f.path, RawQuery: options.Encode()}
	return f.retry(ctx, c.patience, func() error {
		opened, err := new(sqlite3.SQLiteDriver).Open(address.String())
		if err != nil {
			return err
		}
		c.sqlite, c.statements = opened.(*sqlite3.SQLiteConn), map[string]*sqlite3.SQLiteStmt{}
		// A bulk write's log shrinks again, and macOS flushes to the disk itself.
		// Only the upper pages of the trees are read twice, since callers cache
		// rows, and reusing a few buffers beats touching fresh memory.
		_, err = c.sqlite.Exec("PRAGMA journal_size_limit=16777216; PRAGMA fullfsync=ON; PRAGMA cache_size=96", nil)
		if err != nil {
			c.disconnect()
		}
		return err
	})
}

// disconnect has nothing to report: what was committed is already durable.
func (c *Conn) disconnect() {
	if c.sqlite == nil {
		return
	}
	for _, statement := range c.statements {
		_ = statement.Close()
	}
	_ = c.sqlite.Close()
	c.sqlite, c.statements = nil, nil
}

func (c *Conn) prepare(sql string) (*sqlite3.SQLiteStmt, error) {
	if statement, ok := c.statements[sql]; ok {
		return statement, nil
	}
	statement, err := c.sqlite.Prepare(sql)
	if err != nil {
		return nil, err
	}
	c.statements[sql] = statement.(*sqlite3.SQLiteStmt)
	return c.statements[sql], nil
}

// Exec runs a short statement that returns nothing.
func (c *Conn) Exec(ctx context.Context, sql string, args ...driver.Value) error {
	return c.file.retry(ctx, c.patience, func() error {
		statement, err := c.prepare(sql)
		if err == nil {
			_, err = statement.Exec(args)
		}
		return err
	})
}

// Query runs a short statement and returns its rows.
func (c *Conn) Query(ctx context.Context, sql string, args ...driver.Value) ([]Row, error) {
	return c.collect(ctx, sql, func(s *sqlite3.SQLiteStmt) (driver.Rows, error) { return s.Query(args) })
}

// QueryLong is Query for a statement that cancelling ctx must interrupt.
func (c *Conn) QueryLong(ctx context.Context, sql string, args ...driver.NamedValue) ([]Row, error) {
	return c.collect(ctx, sql, func(s *sqlite3.SQLiteStmt) (driver.Rows, error) { return s.QueryContext(ctx, args) })
}

func (c *Conn) collect(ctx context.Context, sql string, run func(*sqlite3.SQLiteStmt) (driver.Rows, error)) (found []Row, err error) {
	err = c.file.retry(ctx, c.patience, func() error {
		statement, err := c.prepare(sql)
		if err != nil {
			return err
		}
		rows, err := run(statement)
		if err != nil {
			return err
		}
		defer rows.Close()
		found = nil
		for width := len(rows.Columns()); ; {
			row := make(Row, width)
			if err := rows.Next(row); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			found = append(found, row)
		}
	})
	return found, err
}

// Commit makes the transaction's writes durable.
func (c *Conn) Commit(ctx context.Context) error {
	if err := errors.Join(ctx.Err(), c.file.EnsureOpen()); err != nil {
		return err
	}
	if c.lock != nil {
		defer c.file.settleSoon()
	}
	return c.Exec(ctx, "COMMIT")
}

// End rolls back what was not committed and gives the connection back. It is
// called exactly once for each transaction.
func (c *Conn) End() {
	if c.sqlite != nil && !c.sqlite.AutoCommit() && c.Exec(context.Background(), "ROLLBACK") != nil {
		c.disconnect() // which rolls back too
	}
	if c.lock != nil {
		c.lock.close()
		c.lock = nil
		<-c.file.turn
	}
	c.file.giveBack(c)
}
