//! Tests the real ffmpeg against a mock RTSP camera, and checks its arguments for a USB camera.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::mock_rtsp::{MockState, serve};
use super::{Ffmpeg, capture, usb_arguments, usb_device, without_password};
use crate::base::{Clock, Interrupt, Size};
use crate::rig::camera::drivers::entry;
use crate::rig::camera::{Camera, NoFrame, Pick};
use crate::rig::config::UsbMode;
use crate::rig::config::links::CameraEntry;
use crate::rig::discovery::AttachedDevice;

#[test]
fn an_rtsp_camera_shows_the_present_even_after_a_stall_and_comes_back_after_a_power_cut() {
    let (bench, clock) = (Arc::<MockState>::default(), Clock::real());
    let source = format!("rtsp://admin:hunter2'@{}/live", serve(bench.clone(), (64, 48)));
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
        Err(NoFrame::Silent(why)) if why.starts_with("ffmpeg says") => Some(why),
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
    let cameras = cameras.map(|(name, label)| AttachedDevice { name: name.into(), label: label.into() });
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

#[test]
fn each_system_is_asked_in_its_own_way_and_a_mac_for_a_whole_frame_rate() {
    let asked = |system| usb_arguments(system, "Desk", &UsbMode::default()).join(" ");
    assert!(asked("avfoundation").starts_with("-f avfoundation -framerate 30 -i Desk -vf"));
    assert!(asked("dshow").starts_with("-f dshow -vcodec mjpeg -i video=Desk -c:v copy"));
}
