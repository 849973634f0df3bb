//! Implements a mock RTSP camera, for the tests and the benchmarks.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::base::Subprocess;

/// What the camera does next.
#[derive(Default)]
pub struct MockState {
    pub shows_white: AtomicBool,
    /// Its packets pile up, and come in a rush afterwards.
    pub is_stalled: AtomicBool,
    pub is_off: AtomicBool,
}

/// Starts the camera and returns its address. It sends 25 pictures a second, of this width and height.
pub fn serve(bench: Arc<MockState>, size: (usize, usize)) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten().filter(|_| !bench.is_off.load(Ordering::SeqCst)) {
            _ = negotiate(&mut client).and_then(|()| play(&mut client, &bench, size));
        }
    });
    address
}

/// Answers a client up to its PLAY.
fn negotiate(client: &mut TcpStream) -> io::Result<()> {
    const SDP: &str = "v=0\r\ns=bench\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:1\r\n";
    let mut lines = BufReader::new(client.try_clone()?).lines();
    loop {
        let request: Vec<String> = lines.by_ref().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let number = request.iter().find(|line| line.starts_with("CSeq")).ok_or(io::ErrorKind::UnexpectedEof)?;
        let body = if request[0].starts_with("DESCRIBE") { SDP } else { "" };
        let headers = "Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1";
        write!(client, "RTSP/1.0 200 OK\r\n{number}\r\n{headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len())?;
        if request[0].starts_with("PLAY") {
            return Ok(());
        }
    }
}

/// Films noisy grey or white, has a second ffmpeg encode that, and passes its packets on.
fn play(client: &mut TcpStream, bench: &Arc<MockState>, (width, height): (usize, usize)) -> io::Result<()> {
    let packets = UdpSocket::bind("127.0.0.1:0")?;
    let mut command = Command::new("ffmpeg");
    command.args(["-video_size", &format!("{width}x{height}")]);
    command.args("-f rawvideo -pixel_format gray -use_wallclock_as_timestamps 1 -probesize 32".split(' '));
    command
        .args("-i pipe:0 -fps_mode passthrough -c:v libx264 -tune zerolatency -g 5 -pix_fmt yuv420p -f rtp".split(' '));
    command.arg(format!("rtp://{0}?rtcpport={1}", packets.local_addr()?, packets.local_addr()?.port()));
    let mut encoder = Subprocess::start(command.stdin(Stdio::piped()).stdout(Stdio::null()))?;
    let (mut input, scene) = (encoder.input()?, bench.clone());
    std::thread::spawn(move || -> io::Result<()> {
        loop {
            let shade = if scene.shows_white.load(Ordering::SeqCst) { 210 } else { 40 };
            input.write_all(&(0..width * height).map(|_| shade + fastrand::u8(..20)).collect::<Vec<_>>())?;
            std::thread::sleep(Duration::from_millis(40));
        }
    });
    let (mut packet, mut waiting) = ([0; 2048], Vec::new());
    while !bench.is_off.load(Ordering::SeqCst) {
        let length = packets.recv(&mut packet)?;
        let channel = u8::from((200..=204).contains(&packet[1]));
        waiting.extend([&[b'$', channel][..], &(length as u16).to_be_bytes(), &packet[..length]].concat());
        if !bench.is_stalled.load(Ordering::SeqCst) {
            client.write_all(&std::mem::take(&mut waiting))?;
        }
    }
    Ok(())
}
