//! Opens the TCP connection or the serial port of an instrument.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;

use serialport::ClearBuffer;

use crate::rig::config::instruments::{SerialEntry, Wire};
use crate::rig::port::{self, Serial, open_tcp};

/// A read that finds nothing times out within some milliseconds.
pub type Reader = Box<dyn Read + Send>;
pub type Writer = Box<dyn Write + Send>;

/// An open link, for requests that each have one answer.
pub trait Port: Read + Write {
    /// Whether it is still open, and nothing waits to be read. This does not wait.
    fn is_idle(&mut self) -> bool;
}

fn naming(wire: &Wire) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{wire}: {error}"))
}

pub fn open_port(wire: &Wire) -> io::Result<Box<dyn Port>> {
    let port = match wire {
        Wire::Tcp(address) => open_tcp(address).map(|stream| Box::new(stream) as Box<dyn Port>),
        Wire::Serial(serial) => open_serial(serial).map(|port| Box::new(port) as _),
    };
    port.map_err(naming(wire))
}

/// Its two ends can be used by different threads.
pub fn open(wire: &Wire) -> io::Result<(Reader, Writer)> {
    let ends = || -> io::Result<(Reader, Writer)> {
        Ok(match wire {
            Wire::Tcp(address) => {
                let stream = open_tcp(address)?;
                (Box::new(stream.try_clone()?), Box::new(stream))
            }
            Wire::Serial(serial) => {
                let port = open_serial(serial)?;
                (Box::new(Serial(port.0.try_clone()?)), Box::new(port))
            }
        })
    };
    ends().map_err(naming(wire))
}

impl Port for TcpStream {
    fn is_idle(&mut self) -> bool {
        let peeked = self.set_nonblocking(true).and_then(|()| self.peek(&mut [0]));
        self.set_nonblocking(false).is_ok() && peeked.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }
}

fn open_serial(SerialEntry { port: name, baud, framing: (data, parity, stop) }: &SerialEntry) -> io::Result<Serial> {
    let serial = port::open_serial(serialport::new(name, *baud).data_bits(*data).parity(*parity).stop_bits(*stop))?;
    serial.0.clear(ClearBuffer::Input)?;
    Ok(serial)
}

impl Port for Serial {
    fn is_idle(&mut self) -> bool {
        self.0.clear(ClearBuffer::Input).is_ok()
    }
}
