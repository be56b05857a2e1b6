use std::time::SystemTime;

/// A program that is running.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Process {
    pub id: u32,
    pub parent: u32,
    /// As the system has it. Linux cuts it at 15 bytes.
    pub name: String,
    /// The program and its arguments, on one line.
    pub command: String,
    pub started: SystemTime,
}

impl Process {
    /// What `killall` and `pidof` know it by.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let program = self
            .command
            .split(' ')
            .next()
            .and_then(|path| path.rsplit(['/', '\\']).next());
        std::iter::once(self.name.as_str()).chain(program)
    }
}
