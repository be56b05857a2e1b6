//! The report as HTML. maud escapes every value, and the page's policy lets it neither run nor load anything.

use std::cmp::Reverse;
use std::path::Path;

use gateward_model::Ruling;
use gateward_model::text::{counted, headline, number};
use jiff::Span;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Conversation, Count, Loss, Prompt, Report, RuleCount, Stop};

const STYLE: &str = include_str!("page.css");
const MAX_BARS: usize = 60;
const MAX_ROWS: usize = 12;
const EXCEPTIONS_PER_RULE: usize = 3;

impl Report {
    pub fn html(&self, home: &Path) -> String {
        let zone = TimeZone::system();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { "Gateward report" }
                    style { (PreEscaped(STYLE)) }
                }
                body { main {
                    h1 { "Gateward report" }
                    @if let Some((first, last)) = self.by_day.keys().next().zip(self.by_day.keys().next_back()) {
                        p.quiet { (first) @if first != last { " to " (last) } }
                        (self.totals())
                        (self.over_time(*first, *last))
                        (self.breakdowns(home))
                        (self.most_approved())
                        h2 { "By conversation" }
                        @for it in &self.conversations { (conversation(it, home, &zone)) }
                        h2 { "Stops" }
                        @if self.stops.is_empty() { p.quiet { "No call was stopped." } }
                        @if self.total.stops > self.stops.len() as u64 {
                            p.quiet { "The newest " (number(self.stops.len())) ". " code { "gateward log --stops" } " has the rest." }
                        }
                        @for stop in &self.stops { (card(stop, home, &zone)) }
                    } @else {
                        p { "No calls are logged yet. " code { "gateward doctor" } " says whether the hook is running." }
                    }
                } }
            }
        };
        page.into_string()
    }

    fn totals(&self) -> Markup {
        let share = format!(
            "stopped ({:.1}%)",
            self.total.stops as f64 * 100.0 / self.total.calls as f64
        );
        let figures = [
            (self.total.calls, "calls"),
            (self.total.stops, &share),
            (self.losses, "losses"),
            (self.kept_copies, "copies kept"),
            (self.approvals, "approved"),
        ];
        html! { div.totals { @for (value, label) in figures { div.panel { b { (number(value)) } span.quiet { (label) } } } } }
    }

    fn over_time(&self, first: Date, last: Date) -> Markup {
        let days: Vec<Date> = first
            .series(Span::new().days(1))
            .take_while(|day| *day <= last)
            .collect();
        let width = days.len().div_ceil(MAX_BARS);
        let sum = |days: &[Date]| {
            let counts = days.iter().filter_map(|day| self.by_day.get(day));
            counts.fold(Count::default(), |sum, day| Count {
                calls: sum.calls + day.calls,
                stops: sum.stops + day.stops,
            })
        };
        let bars: Vec<(Date, Count)> = days
            .chunks(width)
            .map(|days| (days[0], sum(days)))
            .collect();
        let period = if width == 1 {
            "a day".into()
        } else {
            format!("in {width} days")
        };
        let chart = |name: &str, value: fn(&Count) -> u64| {
            let most = bars
                .iter()
                .map(|(_, count)| value(count))
                .max()
                .unwrap_or_default();
            let caption = format!("{name}, at most {} {period}", number(most));
            html! { figure.panel {
                figcaption { (caption) }
                div class={ "bars " (name.to_lowercase()) } role="img" aria-label=(caption) {
                    @for (day, count) in &bars {
                        i title={ (day) ": " (number(value(count))) } style={ "height:" (percent(value(count), most)) "%" } {}
                    }
                }
                div.axis.quiet { span { (first) } @if first != last { span { (last) } } }
            } }
        };
        html! { h2 { "Over time" } div.columns { (chart("Calls", |count| count.calls)) (chart("Stops", |count| count.stops)) } }
    }

    fn breakdowns(&self, home: &Path) -> Markup {
        let rules = self
            .by_rule
            .iter()
            .map(|(rule, count)| (rule.clone(), count.stops, count.approvals));
        let hosts = self
            .by_host
            .iter()
            .map(|(host, count)| (host.to_string(), count.stops, count.calls));
        let projects = self
            .by_project
            .iter()
            .map(|(root, count)| (from_home(root.as_ref(), home), count.stops, count.calls));
        html! {
            h2 { "By rule, host and project" }
            div.columns {
                (table("Rule", "Approved", rules.collect()))
                (table("Host", "Calls", hosts.collect()))
                (table("Project", "Calls", projects.collect()))
            }
        }
    }

    fn most_approved(&self) -> Markup {
        let mut rules: Vec<_> = self
            .by_rule
            .iter()
            .filter(|(_, count)| count.approvals > 0)
            .collect();
        rules.sort_by_key(|(_, count)| Reverse(count.approvals));
        html! { @if !rules.is_empty() {
            h2 { "Most approved" }
            p.quiet { "To let such calls through, add the exception to " code { "gateward.toml" } " and run " code { "gateward trust" } "." }
            @for (rule, count) in rules { (exceptions(rule, count)) }
        } }
    }
}

fn exceptions(rule: &str, count: &RuleCount) -> Markup {
    let mut lines: Vec<_> = count.exceptions.iter().collect();
    lines.sort_by_key(|(_, approvals)| Reverse(**approvals));
    html! { section.panel {
        h3 { (rule) " " span.quiet { (number(count.approvals)) " of " (number(count.stops)) " stops approved" } }
        @for (line, approvals) in lines.iter().take(EXCEPTIONS_PER_RULE) {
            p.quiet { "For " (number(**approvals)) " of them:" }
            pre { "[rules." (rule) "]\n" (line) }
        }
        @if lines.is_empty() { p { "No narrow exception fits these calls." } }
    } }
}

/// Each row is a name, its stops and one more figure.
fn table(heading: &str, other: &str, mut rows: Vec<(String, u64, u64)>) -> Markup {
    rows.sort_by_key(|&(_, stops, other)| Reverse((stops, other)));
    let rest = rows.split_off(rows.len().min(MAX_ROWS));
    if !rest.is_empty() {
        rows.push((
            format!("{} others", rest.len()),
            rest.iter().map(|row| row.1).sum(),
            rest.iter().map(|row| row.2).sum(),
        ));
    }
    html! { div.panel { table {
        thead { tr { th { (heading) } th { "Stops" } th { (other) } } }
        tbody { @for (name, stops, other) in rows { tr { td { (name) } td { (number(stops)) } td { (number(other)) } } } }
    } } }
}

/// One that lost work is unfolded.
fn conversation(it: &Conversation, home: &Path, zone: &TimeZone) -> Markup {
    let prompts = it.prompts.iter().map(|it| (it.time, prompt(it)));
    let losses = it.losses.iter().map(|it| (it.time, loss(it)));
    let mut events: Vec<_> = prompts.chain(losses).collect();
    events.sort_by_key(|(time, _)| *time);
    let title = it.prompts.front().map_or(&it.id, |first| &first.text);
    let is_open = it.losses.iter().any(|loss| !loss.is_mended);
    html! { details.panel open[is_open] {
        summary {
            b { (headline(title, 100)) }
            span.facts.quiet {
                span { (zone.to_datetime(it.first).strftime("%F %R")) }
                span { (it.host) }
                span { (from_home(&it.project, home)) }
                span { (counted(it.calls, "call")) }
                @if it.stops > 0 { span.ask { (counted(it.stops, "stop")) } }
                @if !it.losses.is_empty() { span.deny { "lost work " (counted(it.losses.len(), "time")) } }
            }
        }
        @for (time, event) in events {
            p { span.quiet { (zone.to_datetime(time).strftime("%R")) } " " (event) }
        }
        p.quiet { "Its calls: " code { "gateward log --conversation " (it.id) } }
    } }
}

fn prompt(prompt: &Prompt) -> Markup {
    html! { (headline(&prompt.text, 300)) " " code.quiet { "gateward diff " (prompt.id) } }
}

fn loss(loss: &Loss) -> Markup {
    html! {
        b.deny { "Lost" } " " (loss.lost.join(", ")) " in " code { (headline(&loss.summary, 120)) } " "
        @match &loss.kept {
            Some(_) if loss.is_mended => span.kept { "It is mended." },
            Some(id) => span.kept { "A copy is kept: " code { "gateward undo " (id) } },
            None => span.quiet { "No copy exists." },
        }
    }
}

fn card(stop: &Stop, home: &Path, zone: &TimeZone) -> Markup {
    let entry = &stop.entry;
    html! { article.panel {
        p.facts.quiet {
            b class={ "verdict " (entry.decision) } { (entry.decision) }
            span { (zone.to_datetime(entry.time).strftime("%F %R")) }
            span { (entry.host) }
            span { (from_home(&entry.project, home)) }
            @if let Some(id) = &entry.id { span { "id " (id) } }
            @if stop.later_approved { b { "approved" } }
        }
        pre { (entry.summary) }
        @for Ruling { finding, .. } in entry.rulings.iter().filter(|ruling| ruling.decision.stops()) {
            p {
                b { (finding.rule) } " "
                @if finding.quote != entry.summary && !finding.quote.is_empty() { code { (finding.quote) } " " }
                @if let Some(at) = &finding.location {
                    "at " (at.path.strip_prefix(&entry.project).unwrap_or(&at.path).display()) ":" (at.line) ". "
                }
                (finding.reason) " " span.quiet { (finding.fix) }
            }
        }
        @match &entry.kept {
            Some(id) if stop.restorable => p.kept { "A copy is kept: " code { "gateward undo " (id) } },
            Some(_) => p.quiet { "The kept copy has expired." },
            None => {},
        }
    } }
}

fn from_home(path: &Path, home: &Path) -> String {
    path.strip_prefix(home).map_or_else(
        |_| path.display().to_string(),
        |inside| format!("~/{}", inside.display()),
    )
}

/// Rounded up, so that one stop among thousands still shows.
fn percent(part: u64, whole: u64) -> u64 {
    (part * 100).div_ceil(whole.max(1))
}
