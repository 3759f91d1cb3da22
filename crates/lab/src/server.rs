//! Listening on loopback.

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use axum::middleware::from_fn_with_state;
use axum::serve::ListenerExt;

use crate::Lab;
use crate::access::{Access, guard};
use crate::routes::routes;
use crate::session::Session;

/// A run cannot be stopped once it has begun, so no more than this many go on at once.
const WORKERS_MAX: usize = 16;

/// A [`Lab`] that has its port and its token.
pub struct Server {
    listener: TcpListener,
    access: Arc<Access>,
    session: Arc<Session>,
}

impl Lab {
    /// Takes this port of 127.0.0.1, or with 0 any that is free.
    ///
    /// # Errors
    /// When the port is taken or forbidden.
    pub fn listen(self, port: u16) -> io::Result<Server> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let access = Arc::new(Access::new(listener.local_addr()?.port())?);
        Ok(Server { listener, access, session: Arc::new(Session::new(self)) })
    }
}

impl Server {
    /// The page's address, with its token.
    pub fn url(&self) -> String {
        self.access.url()
    }

    /// An address that leads to the page once. Start a browser with this one, since every user of a
    /// machine can read the arguments of a program.
    pub fn single_use_url(&self) -> String {
        self.access.single_use_url()
    }

    /// Serves until the process ends.
    ///
    /// # Errors
    /// When the listener cannot be used.
    pub fn serve(self) -> io::Result<()> {
        let Self { listener, access, session } = self;
        let routes = routes(session.clone()).layer(from_fn_with_state(access, guard));
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_all().max_blocking_threads(WORKERS_MAX).build()?;
        // The first run is then ready by the time that a browser has started.
        runtime.spawn_blocking(move || {
            session.run(&session.version(), &session.first_schedule(), None).is_ok()
        });
        listener.set_nonblocking(true)?;
        runtime.block_on(async {
            // Without it an answer is only later.
            let hurry = |stream: &mut tokio::net::TcpStream| drop(stream.set_nodelay(true));
            axum::serve(tokio::net::TcpListener::from_std(listener)?.tap_io(hurry), routes).await
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};
    use std::net::TcpStream;

    use crewlab_family::{Error, Options};

    use super::*;

    #[test]
    fn the_address_that_a_browser_is_started_with_works_once() {
        let lab = Lab::new("none", Options::default(), |_| Err(Error::usage("no input", "")));
        let server = lab.listen(0).unwrap();
        let (url, once) = (server.url(), server.single_use_url());
        std::thread::spawn(|| server.serve());
        let (host, query) = once.strip_prefix("http://").unwrap().split_once('/').unwrap();
        let [first, second] = [(); 2].map(|()| {
            let (mut stream, mut answer) = (TcpStream::connect(host).unwrap(), String::new());
            write!(stream, "GET /{query} HTTP/1.0\r\nHost: {host}\r\n\r\n").unwrap();
            stream.read_to_string(&mut answer).unwrap();
            answer
        });
        let token = url.split_once('?').unwrap().1;
        assert!(first.contains(token) && !once.contains(token), "{first}");
        assert!(second.contains(" 403 ") && !second.contains(token), "{second}");
    }
}
