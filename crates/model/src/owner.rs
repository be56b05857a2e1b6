/// Whose work an unsaved file, a commit or a stash is, seen from one conversation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Owner {
    /// This conversation wrote it in this turn.
    ThisTurn,
    /// It changed while one of this conversation's programs ran.
    Program,
    /// An agent wrote it in an earlier turn.
    EarlierTurn,
    /// Another conversation, which is still running, wrote it. `task` is the start of its last prompt.
    OtherConversation { task: String },
    /// It holds text of the user's, or nothing shows that it doesn't.
    User,
}
