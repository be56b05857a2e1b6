/// Why there is no vote. None of these is ever a decision.
#[derive(Debug, thiserror::Error)]
pub enum VoteError {
    #[error("{0}")]
    Input(String),
    #[error(
        "there is nothing to vote on: {0} is empty. To vote on commits, give a range such as main..HEAD"
    )]
    Empty(String),
    #[error("git {command} failed: {cause}")]
    Git { command: String, cause: String },
    #[error("the vote can't approve without the model that it was given. {0}")]
    Model(String),
    #[error("{0}")]
    Settings(String),
    #[error(
        "Dynamo, the external judge, is required, but {0}.\n\
         To vote without it: pass --local, set XRAY_LOCAL_MODE=1, or put `local = true` under [vote] in gateward.toml.\n\
         To name one: set GOVERNANCE_ENDPOINT or `dynamo_url` under [vote] (a project's file needs `gateward trust`). \
         `gateward serve` runs one"
    )]
    Dynamo(String),
}

pub(crate) type Result<T> = std::result::Result<T, VoteError>;
