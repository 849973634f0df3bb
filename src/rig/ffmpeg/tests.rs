//! Real ffmpeg against an RTSP camera of our own, and the words that it is given for a USB camera.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::base::Size;

fn entry(source: &str) -> CameraEntry {
    CameraEntry {
        source: source.into(),
        latency: Duration::ZERO,
        usb: UsbMode::default(),
        place: Path::new("rig").into(),
    }
}

/// What the camera does next.
#[derive(Default)]
struct Bench {
    shows_white: AtomicBool,
    /// Its packets pile up, and come in a rush afterwards.
    is_stalled: AtomicBool,
    is_off: AtomicBool,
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
fn play(client: &mut TcpStream, bench: &Arc<Bench>) -> io::Result<()> {
    let packets = UdpSocket::bind("127.0.0.1:0")?;
    let mut command = ffmpeg();
    command.args(
        "-f rawvideo -pixel_format gray -video_size 64x48 -use_wallclock_as_timestamps 1 -probesize 32".split(' '),
    );
    command
        .args("-i pipe:0 -fps_mode passthrough -c:v libx264 -tune zerolatency -g 5 -pix_fmt yuv420p -f rtp".split(' '));
    command.arg(format!("rtp://{0}?rtcpport={1}", packets.local_addr()?, packets.local_addr()?.port()));
    let mut encoder = Subprocess::start(command.stdin(Stdio::piped()).stdout(Stdio::null()))?;
    let (mut input, scene) = (encoder.input()?, bench.clone());
    std::thread::spawn(move || -> io::Result<()> {
        loop {
            let shade = if scene.shows_white.load(Ordering::SeqCst) { 210 } else { 40 };
            input.write_all(&[(); 64 * 48].map(|()| shade + fastrand::u8(..20)))?;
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

#[test]
fn an_rtsp_camera_shows_the_present_even_after_a_stall_and_comes_back_after_a_power_cut() {
    let (listener, bench, clock) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Bench>::default(), Clock::real());
    let (source, theirs) = (format!("rtsp://admin:hunter2'@{}/live", listener.local_addr().unwrap()), bench.clone());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten().filter(|_| !theirs.is_off.load(Ordering::SeqCst)) {
            _ = negotiate(&mut client).and_then(|()| play(&mut client, &theirs));
        }
    });
    let mut camera = Ffmpeg::start(&entry(&source), clock.clone(), Interrupt::default()).unwrap();
    let is_white = |camera: &mut Ffmpeg, patience: u64| {
        let next = camera.frame_after(clock.now(), Pick::Next, clock.now() + Duration::from_secs(patience));
        next.map(|(_, image)| image[(30, 20)][0] > 128)
    };
    assert_eq!(is_white(&mut camera, 30).ok(), Some(false));
    assert!(!format!("{:?}", capture(&entry(&source)).unwrap()).contains("hunter2"));

    bench.is_stalled.store(true, Ordering::SeqCst);
    clock.sleep(Duration::from_millis(500));
    bench.shows_white.store(true, Ordering::SeqCst);
    clock.sleep(Duration::from_secs(1));
    bench.is_stalled.store(false, Ordering::SeqCst);
    assert_eq!(is_white(&mut camera, 30).ok(), Some(true), "a frame from before the stall passed for new");

    bench.is_off.store(true, Ordering::SeqCst);
    let why = std::iter::repeat_with(|| is_white(&mut camera, 1)).take(500).find_map(|frame| match frame {
        Err(Missing::Silent(why)) if why.starts_with("ffmpeg says") => Some(why),
        _ => None,
    });
    assert!(!why.as_ref().unwrap().contains("hunter2"), "{why:?}");
    bench.is_off.store(false, Ordering::SeqCst);
    camera.reconnect();
    assert_eq!(is_white(&mut camera, 30).ok(), Some(true));
}

#[test]
fn no_form_of_password_is_quoted() {
    for source in ["rtsp://me:hunter2 x@cam/1", "rtsp://cam/1?pwd=hunter2", "rtsp://cam/user=me_password=hunter2_ch=1"]
    {
        let said = format!("{source}: refused; Error opening input file {}.", source.replace(' ', "%20"));
        let shown = without_password(&said, &entry(source));
        assert!(!shown.contains("hunter2") && shown.contains("rtsp://cam/") && shown.contains("refused"), "{shown}");
    }
}

#[test]
fn a_usb_camera_is_chosen_by_any_part_of_its_name_that_fits_no_other() {
    let cameras = [("/dev/video0", "HD Pro C920"), ("/dev/video2", "Twin"), ("/dev/video4", "Twin")];
    let cameras = cameras.map(|(name, label)| Plugged { name: name.into(), label: label.into() });
    let choose = |source| usb_device(source, &cameras).unwrap_or_else(|error| error.to_string());
    assert_eq!([choose("c920"), choose("/dev/video4")], ["/dev/video0", "/dev/video4"]);
    assert!(choose("twin").starts_with("several cameras have that name; there is /dev/video0 HD Pro C920, "));
    assert!(choose("-f lavfi").starts_with("no camera has that name"));
}

#[test]
fn ffmpeg_takes_the_options_for_a_usb_camera_and_says_that_it_is_not_there() {
    for format in [None, Some("yuyv422".into())] {
        let usb = UsbMode { size: Some(Size::new(1920, 1080)), fps: 30.try_into().ok(), format };
        let mut command = capture(&CameraEntry { usb, ..entry("/no such; camera") }).unwrap();
        let said = String::from_utf8(command.output().unwrap().stderr).unwrap();
        assert!(said.contains("Cannot open video device /no such; camera"), "{said}");
    }
}
