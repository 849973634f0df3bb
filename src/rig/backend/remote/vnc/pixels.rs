//! Draws a VNC server's messages into a picture of its screen. It validates every size that the server names.

use std::io::{self, ErrorKind, Read};

use image::RgbImage;

const RAW: i32 = 0;
const HEXTILE: i32 = 5;
const NEW_SIZE: i32 = -223;
/// A server that may send the pointer's shape leaves the pointer out of the picture.
const POINTER: i32 = -239;
const LONGEST_SIDE: u32 = 8192;
const LARGEST_SKIPPED: u64 = 16 << 20;

pub fn invalid(what: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, what)
}

pub fn bytes<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn u16_of(input: &mut impl Read) -> io::Result<u32> {
    Ok(u16::from_be_bytes(bytes(input)?).into())
}

pub fn u32_of(input: &mut impl Read) -> io::Result<u32> {
    bytes(input).map(u32::from_be_bytes)
}

pub fn skip(input: &mut impl Read, count: u64) -> io::Result<()> {
    if count > LARGEST_SKIPPED {
        return Err(invalid(format!("sends a message of {count} bytes, where {LARGEST_SKIPPED} is the limit")));
    }
    let skipped = io::copy(&mut input.take(count), &mut io::sink())?;
    if skipped == count { Ok(()) } else { Err(ErrorKind::UnexpectedEof.into()) }
}

pub fn blank_screen(width: u32, height: u32) -> io::Result<RgbImage> {
    if [width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
        return Ok(RgbImage::new(width, height));
    }
    Err(invalid(format!("has a screen of {width}x{height} pixels, where a side may have 1 to {LONGEST_SIDE}")))
}

/// The messages that ask for pixels of four bytes (blue, green, red, nothing), in encodings that lose nothing.
pub fn preferences() -> Vec<u8> {
    let format = [0, 0, 0, 0, 32, 24, 0, 1, 0, 255, 0, 255, 0, 255, 16, 8, 0, 0, 0, 0];
    let encodings = [HEXTILE, RAW, NEW_SIZE, POINTER].map(i32::to_be_bytes);
    [&format[..], &[2, 0, 0, encodings.len() as u8], encodings.as_flattened()].concat()
}

/// Reads one message. If it is an update, returns how many pixels it has drawn.
pub fn message(input: &mut impl Read, screen: &mut RgbImage) -> io::Result<Option<usize>> {
    const UPDATE: u8 = 0;
    const PALETTE: u8 = 1;
    const BELL: u8 = 2;
    const CLIPBOARD: u8 = 3;
    match bytes(input)? {
        [UPDATE] => update(input, screen).map(Some),
        // A server with few colours may send its palette before it has read that we want true colour.
        [PALETTE] => {
            skip(input, 3)?;
            let colours = u16_of(input)?;
            skip(input, u64::from(colours) * 6).map(|()| None)
        }
        [BELL] => Ok(None),
        [CLIPBOARD] => {
            skip(input, 3)?;
            let length = u32_of(input)?;
            skip(input, length.into()).map(|()| None)
        }
        [other] => Err(invalid(format!("sends a message of the kind {other}, which was not asked for"))),
    }
}

/// A part of the screen.
#[derive(Clone, Copy)]
struct Patch {
    x: u32,
    y: u32,
    width: u32,
    height: u32,
}

impl Patch {
    /// Moves this patch from coordinates inside another to screen coordinates. It fails if the patch does not fit.
    fn within(self, outer: Patch) -> io::Result<Patch> {
        if self.x + self.width > outer.width || self.y + self.height > outer.height {
            return Err(invalid("sends pixels that lie outside its screen".into()));
        }
        Ok(Patch { x: outer.x + self.x, y: outer.y + self.y, ..self })
    }

    fn rows(self, screen: &mut RgbImage) -> impl Iterator<Item = &mut [[u8; 3]]> {
        let stride = screen.width() as usize;
        let rows = screen.as_chunks_mut::<3>().0.chunks_exact_mut(stride).skip(self.y as usize);
        rows.take(self.height as usize).map(move |row| &mut row[self.x as usize..][..self.width as usize])
    }
}

fn update(input: &mut impl Read, screen: &mut RgbImage) -> io::Result<usize> {
    skip(input, 1)?;
    let (mut drawn, mut row) = (0, Vec::new());
    for _ in 0..u16_of(input)? {
        let patch = Patch { x: u16_of(input)?, y: u16_of(input)?, width: u16_of(input)?, height: u16_of(input)? };
        let (whole, Patch { width, height, .. }) =
            (Patch { x: 0, y: 0, width: screen.width(), height: screen.height() }, patch);
        match i32::from_be_bytes(bytes(input)?) {
            // Some servers say their size with every update, and expect its pixels to be kept.
            NEW_SIZE if (width, height) == screen.dimensions() => {}
            NEW_SIZE => *screen = blank_screen(width, height)?,
            POINTER => skip(input, u64::from(width * 4 + width.div_ceil(8)) * u64::from(height))?,
            encoding @ (RAW | HEXTILE) => {
                let read = if encoding == RAW { raw } else { hextile };
                read(input, screen, patch.within(whole)?, &mut row)?;
                drawn += (width * height) as usize;
            }
            other => return Err(invalid(format!("sends the encoding {other}, which was not asked for"))),
        }
    }
    Ok(drawn)
}

fn colour([blue, green, red, _]: [u8; 4]) -> [u8; 3] {
    [red, green, blue]
}

fn raw(input: &mut impl Read, screen: &mut RgbImage, patch: Patch, sent: &mut Vec<[u8; 4]>) -> io::Result<()> {
    sent.resize(patch.width as usize, [0; 4]);
    patch.rows(screen).try_for_each(|row| {
        input.read_exact(sent.as_flattened_mut())?;
        row.iter_mut().zip(&*sent).for_each(|(pixel, sent)| *pixel = colour(*sent));
        Ok(())
    })
}

/// Tiles of 16 by 16, each raw or else a background with rectangles on it. Colours carry over from tile to tile.
fn hextile(input: &mut impl Read, screen: &mut RgbImage, patch: Patch, row: &mut Vec<[u8; 4]>) -> io::Result<()> {
    let (mut background, mut foreground) = ([0; 3], [0; 3]);
    for (x, y) in (0..patch.height).step_by(16).flat_map(|y| (0..patch.width).step_by(16).map(move |x| (x, y))) {
        let tile =
            Patch { x, y, width: (patch.width - x).min(16), height: (patch.height - y).min(16) }.within(patch)?;
        let [flags] = bytes(input)?;
        let [is_raw, has_background, has_foreground, has_marks, each_coloured] =
            [1, 2, 4, 8, 16].map(|bit| flags & bit != 0);
        if is_raw {
            raw(input, screen, tile, row)?;
            continue;
        }
        background = if has_background { colour(bytes(input)?) } else { background };
        foreground = if has_foreground { colour(bytes(input)?) } else { foreground };
        tile.rows(screen).for_each(|row| row.fill(background));
        for _ in 0..if has_marks { bytes::<1>(input)?[0] } else { 0 } {
            let ink = if each_coloured { colour(bytes(input)?) } else { foreground };
            let [corner, size] = bytes(input)?.map(u32::from);
            let mark = Patch { x: corner >> 4, y: corner & 15, width: (size >> 4) + 1, height: (size & 15) + 1 };
            mark.within(tile)?.rows(screen).for_each(|row| row.fill(ink));
        }
    }
    Ok(())
}
