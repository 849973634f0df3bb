//! Opens TCP connections and serial ports, so that a read that finds nothing times out within some milliseconds.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::Duration;

use serialport::{SerialPort, SerialPortBuilder};
use socket2::{SockRef, TcpKeepalive};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const READ_TIMEOUT: Duration = Duration::from_millis(10);
/// At 9600 baud, a long line takes a second.
const WRITE_TIMEOUT: Duration = Duration::from_secs(5);
/// A device that loses power does not close its connection. Probes at this interval find that out.
const PROBE: Duration = Duration::from_secs(1);

pub fn open_tcp(address: impl ToSocketAddrs) -> io::Result<TcpStream> {
    let mut stream = Err(ErrorKind::NotFound.into());
    for address in address.to_socket_addrs()? {
        stream = stream.or_else(|_: io::Error| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT));
    }
    let stream = stream?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
    SockRef::from(&stream).set_tcp_keepalive(&TcpKeepalive::new().with_time(PROBE).with_interval(PROBE))?;
    Ok(stream)
}

pub fn open_serial(settings: SerialPortBuilder) -> io::Result<Serial> {
    // Left alone, DTR and RTS are high on Linux and low on Windows. Some boards stay mute until DTR is high, and DTR
    // alone selects the boot loader of an ESP32. A pseudo-terminal has neither line.
    let mut port = settings.timeout(READ_TIMEOUT).dtr_on_open(true).open()?;
    _ = port.write_request_to_send(true);
    Ok(Serial(port))
}

pub struct Serial(pub Box<dyn SerialPort>);

impl Read for Serial {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Serial {
    /// A port has one timeout for reading and writing, and Windows aborts a write that takes longer.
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
