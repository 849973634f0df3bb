//! Tests icons on drawn screens, as screenshots and through a camera.

use fastrand::Rng;
use image::{Rgba, RgbaImage, imageops};

use crate::support::Project;
use crate::text_images::{BLACK, BLUE, Colour, GOOD, SANS, Screen, WHITE};

const UPLOAD: &str = "↥";
const DOWNLOAD: &str = "↧";

fn draw(screen: &mut Screen, glyph: &str, x: f32, colour: Colour) {
    screen.write(glyph, SANS, 40.0, [x, 90.0], colour);
}

fn picture_of(glyph: &str, ground: Colour, colour: Colour) -> image::RgbImage {
    let mut screen = Screen::new(60, 120, ground);
    draw(&mut screen, glyph, 10.0, colour);
    imageops::crop_imm(&screen.image, 6, 55, 42, 42).to_image()
}

/// The outcomes of checks of the object `Icon` on a screen, which must be the same through a camera.
fn outcomes(screen: &Screen, settings: &str, cells: &[&str]) -> Vec<String> {
    let project = Project::new("rig = 'rig.toml'");
    project.write("rig.toml", "[device.A]\nmap = 'm'\nconnect = 'screen.png'");
    project.write("gui-maps/m.toml", format!("size = [320, 160]\n[screen.S.objects]\nIcon = {{ {settings} }}"));
    picture_of(UPLOAD, WHITE, BLACK).save(project.path("gui-maps/light.png")).unwrap();
    picture_of(UPLOAD, BLACK, WHITE).save(project.path("gui-maps/dark.png")).unwrap();
    let mask = picture_of(UPLOAD, [0; 3], [255; 3]);
    let clear = RgbaImage::from_fn(42, 42, |x, y| Rgba([WHITE[0], WHITE[1], WHITE[2], mask[(x, y)][0]]));
    clear.save(project.path("gui-maps/clear.png")).unwrap();
    let rows: String = cells.iter().map(|cell| format!("\n|Icon|{cell}")).collect();
    project.book("t.xlsx", &[("t", &format!("IDX|Name|t\nx|Testsequence|S\nx|S|CHK{rows}"))]);
    let mut screen = screen.clone();
    screen.frame([200, 120, 110, 34], BLACK, WHITE).text("Photos", [214.0, 145.0], BLACK);
    let run = |(out, image): (&str, image::RgbImage)| {
        image.save(project.path("screen.png")).unwrap();
        project.tapsheet(&format!("run t.xlsx --on-fail continue --out {out}"));
        let steps = project.events(out, "step").into_iter().filter(|step| step["object"] == "Icon");
        steps.map(|step| step["outcome"].as_str().unwrap().to_string()).collect::<Vec<_>>()
    };
    let [clean, camera] =
        [("clean", screen.image.clone()), ("camera", GOOD.shoot(&screen, &mut Rng::with_seed(1)).image)].map(run);
    assert_eq!(clean, camera);
    clean
}

#[test]
fn a_similar_icon_another_colour_and_a_greyed_out_copy_do_not_match() {
    let looks = [(UPLOAD, BLACK, true), (DOWNLOAD, BLACK, false), (UPLOAD, BLUE, false), (UPLOAD, [180; 3], false)];
    for (glyph, colour, matches) in looks {
        let mut screen = Screen::new(320, 160, WHITE);
        draw(&mut screen, glyph, 120.0, colour);
        let expected = if matches { ["passed", "failed"] } else { ["failed", "passed"] };
        assert_eq!(outcomes(&screen, "type = 'icon', icon = 'light.png'", &["Y", "N"]), expected, "{glyph} {colour:?}");
    }
}

#[test]
fn the_copies_of_all_its_pictures_are_counted_and_the_nth_is_chosen() {
    let mut screen = Screen::new(320, 160, WHITE);
    screen.fill([230, 40, 90, 70], BLACK);
    for (x, glyph, colour) in
        [(20.0, UPLOAD, BLACK), (90.0, DOWNLOAD, BLACK), (160.0, UPLOAD, BLACK), (255.0, UPLOAD, WHITE)]
    {
        draw(&mut screen, glyph, x, colour);
    }
    let both = "type = 'icon', icon = ['light.png', 'dark.png']";
    assert_eq!(outcomes(&screen, &format!("{both}, counts = true"), &["3", "2"]), ["passed", "failed"]);
    assert_eq!(outcomes(&screen, &format!("{both}, nth = 2"), &["Y"]), ["passed"]);
    assert_eq!(outcomes(&screen, &format!("{both}, nth = 3"), &["Y"]), ["failed"]);
}

#[test]
fn a_transparent_icon_over_a_photograph_is_found() {
    let (mut screen, mut rng) = (Screen::new(320, 160, BLACK), Rng::with_seed(3));
    for _ in 0..900 {
        screen.fill([rng.i64(-10..320), rng.i64(-10..160), 14, 14], [rng.u8(..150), rng.u8(..150), rng.u8(..150)]);
    }
    screen.image = imageops::blur(&screen.image, 2.0);
    let settings = "type = 'icon', icon = 'clear.png'";
    assert_eq!(outcomes(&screen, settings, &["N"]), ["passed"]);
    draw(&mut screen, UPLOAD, 120.0, WHITE);
    assert_eq!(outcomes(&screen, settings, &["Y", "N"]), ["passed", "failed"]);
}
