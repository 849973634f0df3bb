//! Provides the other side of each instrument: a shell and pymodbus on pseudo-terminals, and small servers.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::time::Duration;

use serialport::{SerialPort, TTYPort};

use crate::example::Example;
use crate::mocks::{Running, free_port};
use crate::support::Project;

/// A project on the real clock, whose device is a still picture. Its map has these objects on the screen `S`.
pub fn bench(instruments: &str, objects: &str) -> Example {
    let project = Project::new("rig = 'rig.toml'\ntimeout_s = 20\nquiet_ms = 200");
    image::RgbImage::new(60, 40).save(project.path("screen.png")).unwrap();
    project.write("rig.toml", format!("[device.A]\nmap = 'bench'\nconnect = 'screen.png'\n{instruments}"));
    project.write("gui-maps/bench.toml", format!("size = [60, 40]\n[screen.S.objects]\n{objects}"));
    Example(project)
}

/// Two serial ports with a cable between them. They exist for as long as they are held.
pub fn null_modem() -> [TTYPort; 2] {
    let [(one, first), (other, second)] = [(); 2].map(|()| TTYPort::pair().unwrap());
    for (mut from, mut to) in [(one.try_clone_native().unwrap(), other.try_clone_native().unwrap()), (other, one)] {
        std::thread::spawn(move || {
            while std::io::copy(&mut from, &mut to).is_err_and(|error| error.kind() == ErrorKind::TimedOut) {}
        });
    }
    [first, second]
}

/// An interactive bash, with its line editor.
pub fn shell(port: &TTYPort) -> Running {
    let terminal = || std::fs::File::options().read(true).write(true).open(port.name().unwrap()).unwrap();
    assert!(Command::new("stty").args(["sane", "cols", "80"]).stdin(terminal()).status().unwrap().success());
    let mut shell = Command::new("setsid");
    shell
        .args(["--ctty", "bash", "--norc", "-i"])
        .env("TERM", "xterm")
        .env("HISTFILE", "")
        .env("PROMPT_COMMAND", "trap exit TERM");
    Running(shell.stdin(terminal()).stdout(terminal()).stderr(terminal()).spawn().unwrap())
}

/// Serves unit 1 on a TCP port, and as RTU on a serial port, from the same 16 addresses of each kind.
const MODBUS_SERVER: &str = r#"
import asyncio, sys
from pymodbus.datastore import ModbusSequentialDataBlock as Block, ModbusServerContext, ModbusSlaveContext
from pymodbus.server.async_io import ModbusSerialServer, ModbusTcpServer
from pymodbus.transaction import ModbusRtuFramer

async def serve() -> None:
    inputs = [215, 0xFF9C, 0x41AA, 0x6666, 0x0002, 0x0001] + [0] * 10
    unit = ModbusSlaveContext(di=Block(0, [0, 1] * 8), co=Block(0, [0] * 16), hr=Block(0, [0] * 16), ir=Block(0, inputs), zero_mode=True)
    context = ModbusServerContext({1: unit}, single=False)
    tcp = ModbusTcpServer(context, address=("127.0.0.1", int(sys.argv[1])))
    serving = asyncio.create_task(tcp.serve_forever())
    await ModbusSerialServer(context, ModbusRtuFramer, port=sys.argv[2], baudrate=115200).start()
    await tcp.serving
    print(flush=True)
    await serving

asyncio.run(serve())
"#;

/// Gives its TCP address too.
pub fn pymodbus(serial: &TTYPort) -> (Running, String) {
    let (port, mut server) = (free_port().to_string(), Command::new("/usr/bin/python3"));
    server.args(["-c", MODBUS_SERVER, &port, &serial.name().unwrap()]).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut server = Running(server.spawn().unwrap());
    server.0.stdout.take().unwrap().read_exact(&mut [0]).expect("python3-pymodbus starts");
    (server, format!("127.0.0.1:{port}"))
}

/// Serves one connection after the other, and gives its address.
pub fn server(mut serve: impl FnMut(TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || listener.incoming().flatten().for_each(&mut serve));
    address
}

/// A console that answers each line. `answer` closes the connection by giving nothing.
pub fn console(mut answer: impl FnMut(&str) -> Option<String> + Send + 'static) -> String {
    server(move |mut client| {
        let lines = BufReader::new(client.try_clone().unwrap()).lines().map_while(Result::ok);
        _ = lines.map_while(|line| answer(&line)).try_for_each(|text| client.write_all(text.as_bytes()));
    })
}

/// `answer` is given a request as `METHOD PATH BODY`, and its authorization. It gives the status and the body.
pub fn web_server(mut answer: impl FnMut(&str, &str) -> (u16, String) + Send + 'static) -> String {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.server_addr());
    std::thread::spawn(move || {
        while let Ok(Some(mut request)) = server.recv_timeout(Duration::from_secs(120)) {
            let mut line = format!("{} {} ", request.method(), request.url());
            request.as_reader().read_to_string(&mut line).unwrap();
            let authorization = request.headers().iter().find(|header| header.field.equiv("Authorization"));
            let (status, body) = answer(line.trim_end(), authorization.map_or("", |header| header.value.as_str()));
            _ = request.respond(tiny_http::Response::from_string(body).with_status_code(status));
        }
    });
    url
}
