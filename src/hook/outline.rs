//! The short fields of a JSON object that is too long to hold, or was cut off. A JSON parser can give neither.

const MAX_FIELD_BYTES: usize = 64 << 10;
const MAX_FIELDS: usize = 64;

#[derive(Default)]
pub struct Outline {
    /// Each as `"name": value`.
    fields: Vec<Vec<u8>>,
    current: Vec<u8>,
    depth: usize,
    in_string: bool,
    escaped: bool,
    closed: bool,
}

impl Outline {
    pub fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.extend(bytes);
        outline
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn extend(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            match byte {
                _ if self.escaped => self.escaped = false,
                b'\\' => self.escaped = true,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                _ if self.depth == 0 => {
                    self.depth = usize::from(byte == b'{');
                    continue;
                }
                b',' | b'}' if self.depth == 1 => {
                    self.end_field();
                    self.closed |= byte == b'}';
                    continue;
                }
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
            if self.current.len() < MAX_FIELD_BYTES {
                self.current.push(byte);
            }
        }
    }

    /// The object, with an empty string for each value that is too long or unfinished.
    pub fn to_json(&self) -> Vec<u8> {
        let fields: Vec<_> = self
            .fields
            .iter()
            .cloned()
            .chain(emptied(&self.current))
            .collect();
        [b"{", &fields.join(&b',')[..], b"}"].concat()
    }

    fn end_field(&mut self) {
        let field = std::mem::take(&mut self.current);
        if self.fields.len() < MAX_FIELDS {
            self.fields.extend(if field.len() < MAX_FIELD_BYTES {
                Some(field)
            } else {
                emptied(&field)
            });
        }
    }
}

fn emptied(field: &[u8]) -> Option<Vec<u8>> {
    let colon = field.iter().position(|&byte| byte == b':')?;
    Some([&field[..=colon], b"\"\""].concat())
}
