//! Opens the TCP connection or the serial port of an instrument.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use serialport::ClearBuffer;
use socket2::{SockRef, TcpKeepalive};

use crate::rig::config::instruments::{SerialEntry, Wire};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const READ_TIMEOUT: Duration = Duration::from_millis(20);
/// At 9600 baud, a long line takes a second.
const WRITE_TIMEOUT: Duration = Duration::from_secs(5);
/// A device that loses power does not close its connection. Probes at this interval find that out.
const PROBE: Duration = Duration::from_secs(1);

/// A read that finds nothing times out within some milliseconds.
pub type Reader = Box<dyn Read + Send>;
pub type Writer = Box<dyn Write + Send>;

pub fn connect(address: &str) -> io::Result<TcpStream> {
    let mut stream = Err(ErrorKind::NotFound.into());
    for address in address.to_socket_addrs()? {
        stream = stream.or_else(|_: io::Error| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
    }
    stream
}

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

fn open_tcp(address: &str) -> io::Result<TcpStream> {
    let stream = connect(address)?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
    SockRef::from(&stream).set_tcp_keepalive(&TcpKeepalive::new().with_time(PROBE).with_interval(PROBE))?;
    Ok(stream)
}

impl Port for TcpStream {
    fn is_idle(&mut self) -> bool {
        let peeked = self.set_nonblocking(true).and_then(|()| self.peek(&mut [0]));
        self.set_nonblocking(false).is_ok() && peeked.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }
}

fn open_serial(SerialEntry { port, baud, framing: (data, parity, stop) }: &SerialEntry) -> io::Result<Serial> {
    let settings = serialport::new(port, *baud).data_bits(*data).parity(*parity).stop_bits(*stop);
    let port = settings.timeout(READ_TIMEOUT).dtr_on_open(true).open()?;
    port.clear(ClearBuffer::Input)?;
    Ok(Serial(port))
}

struct Serial(Box<dyn serialport::SerialPort>);

impl Port for Serial {
    fn is_idle(&mut self) -> bool {
        self.0.clear(ClearBuffer::Input).is_ok()
    }
}

impl Read for Serial {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Serial {
    /// On Windows, both ends of a port share one timeout, and a write that takes longer is aborted.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.set_timeout(WRITE_TIMEOUT)?;
        let written = self.0.write(bytes);
        self.0.set_timeout(READ_TIMEOUT)?;
        written
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Reads what has come, which may be nothing. The end of the link is an error.
pub fn read_some(reader: &mut dyn Read, buffer: &mut [u8]) -> io::Result<usize> {
    match reader.read(buffer) {
        Ok(0) => Err(io::Error::other("the other side has closed the link")),
        Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
            Ok(0)
        }
        result => result,
    }
}
