//! A row of the table of a model's lines.

/// One line of the model. Those of a class follow one another: its own, then its members' by key and kind.
///
/// The names of the classes have a table of their own. There `kind` counts a class's own lines and `signature` all of its
/// lines, `releases` are those in which any of them comes or goes, and `marks` are those of any of them.
pub struct Row {
    pub key: u64,
    /// A bit for each of the library's releases in which the line holds.
    pub releases: u32,
    /// A hash of what a caller depends on: a member's flags and parameters, or where a class gets members from.
    pub signature: u32,
    /// Where the line is in its library's text, from the member's name or the class's keyword on.
    pub text: std::ops::Range<usize>,
    /// A position in `MemberKind::ALL`, or the one after them for the class's own line.
    pub kind: u8,
    pub marks: u8,
}

pub type Bytes = [u8; 24];

pub const ABSTRACT: u8 = 1;
pub const DEPRECATED: u8 = 1 << 1;
/// Protected or private.
pub const HIDDEN: u8 = 1 << 2;
pub const VIRTUAL: u8 = 1 << 3;

impl Row {
    /// None for a line of 64 KiB or more.
    pub fn write(&self) -> Option<Bytes> {
        let length = u16::try_from(self.text.len()).ok()?;
        let words = [self.releases, self.signature, self.text.start as u32].map(u32::to_le_bytes);
        [&self.key.to_le_bytes(), words.as_flattened(), &length.to_le_bytes(), &[self.kind, self.marks]]
            .concat()
            .try_into()
            .ok()
    }

    #[inline]
    pub fn read(row: &Bytes) -> Self {
        let word = |index: usize| u32::from_le_bytes(row.as_chunks().0[index]);
        let (start, [.., low, high, kind, marks]) = (word(4) as usize, *row);
        let text = start..start + usize::from(u16::from_le_bytes([low, high]));
        Self { key: u64::from_le_bytes(row.as_chunks().0[0]), releases: word(2), signature: word(3), text, kind, marks }
    }

    pub fn has(&self, mark: u8) -> bool {
        self.marks & mark != 0
    }
}
