//! Door A: the reviewers, their models, the lens and Dynamo, on one change.

use gateward_delegation::team_files::{cards, lessons};
use gateward_model::mask::mask;
use gateward_model::team::{Card, Lesson};
use gateward_observe::Project;
use gateward_settings::Settings;
use gateward_settings::vote::Reviewer;

use crate::ballot::{Ballot, Decision, Objection, Outcome, Severity, Vote};
use crate::change::{Change, FileChange, Source};
use crate::error::{Result, VoteError};
use crate::excerpt::Masked;
use crate::git::Git;
use crate::proposal::{MAX_PROPOSALS, Proposal};
use crate::remote::dynamo::Dynamo;
use crate::remote::model::Model;
use crate::scans::Scan;
use crate::threads::side_by_side;
use crate::{code_review, lens, past, researcher, security_audit};

/// The id of the result when a change came without a proposal.
pub(crate) const NO_PROPOSAL: &str = "change";
/// The name under which a proposal's own words are reviewed.
const PROPOSAL_TEXT: &str = "proposal.txt";
/// Each thread holds a file's syntax trees.
const MAX_AUDIT_THREADS: usize = 4;

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Empty for all three.
    pub only: Vec<Reviewer>,
    pub lens: Option<String>,
    pub scans: Vec<Scan>,
    /// Outranks `XRAY_LOCAL_MODE` and the settings.
    pub require_dynamo: Option<bool>,
    /// For a server: use the project's settings, cards and lessons, but neither its files nor its history.
    pub detached: bool,
}

pub struct Panel {
    project: Project,
    settings: Settings,
    options: Options,
    models: Vec<Model>,
    dynamo: Option<Dynamo>,
    lessons: Vec<Lesson>,
}

impl Panel {
    /// Fails at once if Dynamo is required and has no address.
    pub fn convene(project: Project, options: Options) -> Result<Self> {
        let settings =
            Settings::load(&project).map_err(|error| VoteError::Settings(error.to_string()))?;
        let (dynamo, models) = (
            Dynamo::if_required(options.require_dynamo, &settings.vote)?,
            Model::all(&settings.vote),
        );
        Ok(Self {
            lessons: lessons::load(&project).0,
            project,
            settings,
            options,
            models,
            dynamo,
        })
    }

    /// Where patches may look for the files that they change.
    fn files(&self) -> Option<&Project> {
        (!self.options.detached).then_some(&self.project)
    }

    fn read(&self, source: &Source) -> Result<Change> {
        let change = match source {
            Source::Patch(text) => Change::from_patch(text, self.files())?,
            _ => Change::read(
                &self.project,
                source,
                self.reviewers().contains(&Reviewer::Researcher),
            )?,
        };
        if change.files.is_empty() {
            Err(VoteError::Empty(change.name))
        } else {
            Ok(change)
        }
    }

    pub fn vote_on_change(&self, source: &Source) -> Result<Outcome> {
        let change = self.read(source)?;
        let proposal = Proposal {
            id: NO_PROPOSAL.into(),
            title: format!("Review {}", change.name),
            ..Proposal::default()
        };
        let cards = if self.options.lens.is_some() {
            self.cards()?
        } else {
            Vec::new()
        };
        let card = self
            .options
            .lens
            .as_deref()
            .map(|name| lens::card_called(name, &cards))
            .transpose()?;
        let base = change.place.as_ref().and_then(|place| place.base.clone());
        let ballot = self.ballot(&proposal, change, card)?;
        if !self.options.detached {
            past::remember(&self.project, base, &ballot);
        }
        Ok(Outcome::of(vec![ballot]))
    }

    /// A proposal is judged by `source`, or else by the code that it carries, or else by the uncommitted change if it
    /// names a card or a file of that change.
    pub fn vote_on_proposals(
        &self,
        proposals: &[Proposal],
        source: Option<&Source>,
    ) -> Result<Outcome> {
        if !(1..=MAX_PROPOSALS).contains(&proposals.len()) {
            return Err(VoteError::Input(format!(
                "give from 1 to {MAX_PROPOSALS} proposals, not {}",
                proposals.len()
            )));
        }
        let cards = self.cards()?;
        let given = source.map(|source| self.read(source)).transpose()?;
        let at_hand = self
            .files()
            .filter(|project| project.in_repository && given.is_none());
        let uncommitted =
            std::cell::LazyCell::new(|| Change::read(at_hand?, &Source::Uncommitted, false).ok());
        let ballots = (1..).zip(proposals).map(|(number, proposal)| {
            let id = if proposal.id.is_empty() {
                format!("proposal-{number}")
            } else {
                proposal.id.clone()
            };
            let card = match &self.options.lens {
                Some(name) => Some(lens::card_called(name, &cards)?),
                None => lens::card_named_by(proposal, &cards)?,
            };
            let mut change = given
                .clone()
                .map_or_else(|| proposal.own_change(self.files()), Ok)?;
            if change.files.is_empty()
                && let Some(described) = uncommitted
                    .as_ref()
                    .filter(|change| card.is_some() || proposal.describes(change))
            {
                change = described.clone();
            }
            self.ballot(
                &Proposal {
                    id,
                    ..proposal.clone()
                },
                change,
                card,
            )
        });
        Ok(Outcome::of(ballots.collect::<Result<_>>()?))
    }

    fn reviewers(&self) -> Vec<Reviewer> {
        let only = &self.options.only;
        Reviewer::ALL
            .into_iter()
            .filter(|reviewer| only.is_empty() || only.contains(reviewer))
            .collect()
    }

    fn cards(&self) -> Result<Vec<Card>> {
        cards::load(&self.project).map_err(|error| VoteError::Settings(error.to_string()))
    }

    fn ballot(
        &self,
        proposal: &Proposal,
        mut change: Change,
        card: Option<&Card>,
    ) -> Result<Ballot> {
        change.ignore(&self.project, &self.settings.vote.ignore);
        let (text, scope) = (proposal.text(), change.scope());
        let purpose = if proposal.id == NO_PROPOSAL {
            ""
        } else {
            &text
        };
        let reviewers = self.reviewers();
        let votes = side_by_side(&reviewers, reviewers.len(), |&reviewer| {
            self.review(reviewer, &change, purpose)
        });
        let mut votes = votes.into_iter().collect::<Result<Vec<_>>>()?;
        votes.extend(card.map(|card| lens::vote(card, &change, purpose)));

        // The checks come first, because they tell which lines must not leave the machine.
        let (masked, words) = (Masked::new(&change, &votes), words_as_change(purpose));
        let (text, masked_words) = (mask(&text), Masked::new(&words, &votes));
        let seats = reviewers.iter().flat_map(|&reviewer| {
            self.models
                .iter()
                .filter(move |model| model.reviewers.contains(&reviewer))
                .map(move |model| (model, reviewer))
        });
        let shown = if change.files.is_empty() {
            &masked_words
        } else {
            &masked
        };
        votes.extend(side_by_side(
            &seats.collect::<Vec<_>>(),
            8,
            |(model, reviewer)| model.vote(*reviewer, &text, shown),
        ));
        if let Some(dynamo) = &self.dynamo {
            votes.push(dynamo.vote(&proposal.id, proposal.kind, &text, &masked.unified_diff())?);
        }
        votes.iter_mut().for_each(|vote| {
            let about_words = |found: &Objection| {
                found
                    .finding
                    .location
                    .as_ref()
                    .is_some_and(|at| at.path == *PROPOSAL_TEXT)
            };
            for found in &mut vote.findings {
                if about_words(found) {
                    &masked_words
                } else {
                    &masked
                }
                .finish(found);
            }
            vote.reasoning = mask(&vote.reasoning).into_owned();
        });
        let ballot = Ballot::merge(proposal.id.clone(), scope, votes);
        // An objection stands whatever the model would have said.
        match ballot.votes.iter().find(|vote| vote.failed) {
            Some(vote) if ballot.final_decision == Decision::Approve => Err(VoteError::Model(
                format!("{}: {}", vote.server, vote.reasoning),
            )),
            _ => Ok(ballot),
        }
    }

    fn review(&self, reviewer: Reviewer, change: &Change, purpose: &str) -> Result<Vote> {
        let mut blind = change
            .texts()
            .next()
            .is_none()
            .then_some(match change.files.len() {
                0 => "It has no code to read: add a diff, or name a changed file.",
                _ => "The change holds no text to read.",
            });
        let root = &self.project.root;
        let mut findings = match reviewer {
            Reviewer::CodeReview => {
                let tree = change.place.as_ref().map(|place| place.result.clone());
                code_review::review(change, &self.project, &self.settings, tree)
            }
            Reviewer::SecurityAudit => {
                let threads = gateward_observe::cores().min(MAX_AUDIT_THREADS);
                let mut findings =
                    security_audit::review(change, &self.options.scans, root, threads);
                findings.extend(security_audit::review(
                    &words_as_change(purpose),
                    &[],
                    root,
                    0,
                ));
                findings
            }
            Reviewer::Researcher => {
                let mut findings = researcher::from_lessons(change, purpose, &self.lessons);
                let place = if change.files.is_empty() {
                    None
                } else {
                    change.place.as_ref()
                };
                blind = place
                    .is_none()
                    .then_some("It has no history to compare with.");
                if let Some(place) = place {
                    findings.extend(researcher::from_history(
                        Git {
                            root: &self.project.root,
                        },
                        change,
                        place,
                    )?);
                }
                findings
            }
        };
        for found in findings
            .iter_mut()
            .filter(|found| found.is_advisory_in(&self.settings))
        {
            found.severity = Severity::Advice;
        }
        let reads = |file: &&FileChange| match reviewer {
            Reviewer::CodeReview => code_review::reads(file),
            Reviewer::SecurityAudit => {
                security_audit::reads(file) || !self.options.scans.is_empty()
            }
            Reviewer::Researcher => true,
        };
        let (read, unread): (Vec<_>, Vec<_>) = change.texts().partition(reads);
        let unread = unread.iter().map(|file| file.path.clone()).collect();
        let vote = Vote::on(reviewer.name(), findings).without(unread, !read.is_empty());
        Ok(match blind {
            Some(why) if vote.findings.is_empty() => Vote::abstain(reviewer.name(), why),
            Some(_) => vote.never_approving(),
            None => vote,
        })
    }
}

fn words_as_change(purpose: &str) -> Change {
    let file = (!purpose.is_empty())
        .then(|| FileChange::new(PROPOSAL_TEXT, None, Some(purpose.to_owned())));
    Change::new("", file.into_iter().collect(), None)
}
