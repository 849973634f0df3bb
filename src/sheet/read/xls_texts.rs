//! Finds the fonts that the shared texts of an `.xls` file use for their parts. See [MS-XLS] 2.4.265 and 2.5.293.

/// Reads the record of shared texts, which goes on in the records that follow it.
struct Stream<'a> {
    current: &'a [u8],
    following: &'a [&'a [u8]],
}

impl Stream<'_> {
    fn next_record(&mut self) -> Option<()> {
        self.current = self.following.split_off_first()?;
        Some(())
    }

    fn number(&mut self, bytes: usize) -> Option<usize> {
        (0..bytes).try_fold(0, |number, at| {
            while self.current.is_empty() {
                self.next_record()?;
            }
            Some(number | usize::from(*self.current.split_off_first()?) << (8 * at))
        })
    }

    /// Where a text goes on in another record, that record says again whether a character has two bytes.
    fn skip_characters(&mut self, mut count: usize, mut is_wide: bool) -> Option<()> {
        loop {
            let width = 1 + usize::from(is_wide);
            let here = count.min(self.current.len() / width);
            (self.current, count) = (&self.current[here * width..], count - here);
            if count == 0 {
                return Some(());
            }
            self.next_record()?;
            is_wide = self.number(1)? & 1 != 0;
        }
    }

    fn fonts_of_next_text(&mut self) -> Option<Vec<u16>> {
        const IS_WIDE: usize = 1;
        const HAS_PHONETICS: usize = 4;
        const HAS_RUNS: usize = 8;
        let (length, flags) = (self.number(2)?, self.number(1)?);
        let runs = if flags & HAS_RUNS != 0 { self.number(2)? } else { 0 };
        let phonetics = if flags & HAS_PHONETICS != 0 { self.number(4)? } else { 0 };
        self.skip_characters(length, flags & IS_WIDE != 0)?;
        let mut fonts = Vec::new();
        for _ in 0..runs {
            let (start, font) = (self.number(2)?, self.number(2)?);
            fonts.extend((start < length).then_some(font as u16));
        }
        (0..phonetics).try_for_each(|_| self.number(1).map(drop))?;
        Some(fonts)
    }
}

/// For each shared text in order, the numbers of the fonts of its parts. Most texts have none.
pub fn fonts_of_texts<'a>(records: &'a [&'a [u8]]) -> impl Iterator<Item = Vec<u16>> {
    let mut stream = Stream { current: &[], following: records };
    // Two counts come first.
    let has_counts = stream.number(4).and(stream.number(4)).is_some();
    std::iter::from_fn(move || stream.fonts_of_next_text().filter(|_| has_counts))
}
