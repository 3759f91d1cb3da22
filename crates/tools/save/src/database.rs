//! The SQLite file. `docs/formats/save.md` specifies it.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row, TransactionBehavior};

use crate::history::Record;
use crate::{History, SaveError};

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"CREW");
const VERSION: i32 = 1;
const SCHEMA: &str = "CREATE TABLE records (revision INTEGER PRIMARY KEY, name TEXT NOT NULL, \
                      body BLOB NOT NULL, digest BLOB NOT NULL) STRICT";
const PATIENCE: Duration = Duration::from_secs(2);

/// What can go wrong here, before it is given the name of a directory.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Trouble {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("{0}")]
    Corrupt(String),
    #[error("version {0}")]
    Version(i32),
    #[error("another process wrote first")]
    Overtaken,
}

impl SaveError {
    pub(crate) fn of(directory: &Path, trouble: Trouble) -> Self {
        let (directory, reason) = (directory.to_owned(), trouble.to_string());
        match trouble {
            Trouble::Version(version) => Self::UnsupportedVersion { version: version.into() },
            Trouble::Overtaken => Self::Conflict { directory },
            Trouble::Corrupt(_) => Self::CorruptSave { directory, reason },
            Trouble::Io(error)
                if matches!(
                    error.kind(),
                    ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied
                ) =>
            {
                Self::ReadOnly { directory, reason }
            }
            Trouble::Io(_) => Self::Io { directory, reason },
            Trouble::Sqlite(error) => match error.sqlite_error_code() {
                Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
                    Self::Conflict { directory }
                }
                Some(ErrorCode::ReadOnly) => Self::ReadOnly { directory, reason },
                // Our own statements are sound, so one that SQLite cannot make sense of, or a
                // value of the wrong type, means that the file is not as we wrote it.
                None
                | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
                    Self::CorruptSave { directory, reason }
                }
                Some(_) => Self::Io { directory, reason },
            },
        }
    }
}

#[derive(Debug)]
pub(crate) struct Database(Connection);

impl Database {
    /// Opens an existing file, for reading alone if it may not be written.
    ///
    /// The rollback journal is SQLite's default and is kept: unlike a write-ahead log, it lets a
    /// read-only directory be read, and leaves a save at rest as one file.
    pub(crate) fn open(file: &Path) -> Result<Self, Trouble> {
        let connection = connect(file)?;
        connection.busy_timeout(PATIENCE)?;
        connection.execute_batch(
            "PRAGMA trusted_schema = OFF; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;",
        )?;
        Ok(Self(connection))
    }

    /// Fills an empty file that no other process knows of. The caller syncs it.
    pub(crate) fn fill(file: &Path, history: &History) -> Result<(), Trouble> {
        let mut connection = connect(file)?;
        connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")?;
        let transaction = connection.transaction()?;
        transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
        transaction.pragma_update(None, "user_version", VERSION)?;
        transaction.execute_batch(SCHEMA)?;
        history.records().try_for_each(|record| insert(&transaction, &record))?;
        Ok(transaction.commit()?)
    }

    /// Reads one committed revision whole, checking its order and its chain.
    pub(crate) fn read(&mut self) -> Result<History, Trouble> {
        let transaction = self.0.transaction()?;
        check_layout(&transaction)?;
        let mut select = transaction
            .prepare("SELECT revision, name, body, digest FROM records ORDER BY revision")?;
        let mut rows = select.query([])?;
        let first = rows.next()?.ok_or_else(|| Trouble::Corrupt("it has no records".into()))?;
        let mut history = History::new(first.get::<_, String>(1)?, first.get(2)?);
        check_link(&history, first)?;
        while let Some(row) = rows.next()? {
            extend(&mut history, row)?;
            check_link(&history, row)?;
        }
        Ok(history)
    }

    /// Commits `record`, unless its revision is taken.
    pub(crate) fn append(&mut self, record: &Record) -> Result<(), Trouble> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if stored_digest(&transaction, record)?.is_some() {
            return Err(Trouble::Overtaken);
        }
        insert(&transaction, record)?;
        Ok(transaction.commit()?)
    }

    /// Whether this very record is committed.
    pub(crate) fn holds(&self, record: &Record) -> Result<bool, Trouble> {
        Ok(stored_digest(&self.0, record)?.as_ref() == Some(record.digest.as_bytes()))
    }
}

fn connect(file: &Path) -> Result<Connection, Trouble> {
    // SQLite would read a relative path that starts with `file:` as a URI.
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Ok(Connection::open_with_flags(std::path::absolute(file)?, flags)?)
}

fn insert(connection: &Connection, record: &Record) -> rusqlite::Result<()> {
    let row = (record.revision.cast_signed(), record.name, record.body, record.digest.as_bytes());
    connection.execute("INSERT INTO records VALUES (?, ?, ?, ?)", row).map(drop)
}

fn stored_digest(connection: &Connection, record: &Record) -> rusqlite::Result<Option<[u8; 32]>> {
    let select = "SELECT digest FROM records WHERE revision = ?";
    connection.query_row(select, [record.revision.cast_signed()], |row| row.get(0)).optional()
}

/// A save may come from a stranger, and a view or a trigger would run the stranger's SQL.
fn check_layout(connection: &Connection) -> Result<(), Trouble> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    if pragma("application_id")? != APPLICATION_ID {
        return Err(Trouble::Corrupt("its journal is not a crewlab journal".into()));
    }
    match pragma("user_version")? {
        VERSION => {}
        version => return Err(Trouble::Version(version)),
    }
    let mut select = connection.prepare("SELECT sql FROM sqlite_schema LIMIT 2")?;
    let schema: Vec<String> = select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    if schema != [SCHEMA] {
        return Err(Trouble::Corrupt("its tables have been changed".into()));
    }
    Ok(())
}

fn extend(history: &mut History, row: &Row) -> Result<(), Trouble> {
    let (revision, name, body) = (history.revision() + 1, row.get::<_, String>(1)?, row.get(2)?);
    check_number(revision, row)?;
    let broken = |reason| Trouble::Corrupt(format!("at revision {revision}, {reason}"));
    let extended = match history.pending() {
        Some(pending) if pending.id().as_str() != name => {
            return Err(broken("the completion is not that of the request before it".into()));
        }
        Some(_) => history.complete(body),
        None => name.parse().and_then(|id| history.begin(id, body)),
    };
    extended.map_err(|error| broken(error.to_string()))
}

fn check_number(revision: u64, row: &Row) -> Result<(), Trouble> {
    if row.get::<_, i64>(0)? == revision.cast_signed() {
        Ok(())
    } else {
        Err(Trouble::Corrupt(format!("revision {revision} is missing")))
    }
}

fn check_link(history: &History, row: &Row) -> Result<(), Trouble> {
    let revision = history.revision();
    check_number(revision, row)?;
    if row.get::<_, Vec<u8>>(3)? == history.digest().as_bytes() {
        Ok(())
    } else {
        Err(Trouble::Corrupt(format!("revision {revision} does not match its digest")))
    }
}
