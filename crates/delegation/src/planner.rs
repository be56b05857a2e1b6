//! From tasks to a plan.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::plan::{Plan, Todo};
use super::planning::PlanError;
use super::{Complexity, Task, Time, brief, now};

const MAX_TODOS: usize = 5000;
const MAX_TASK_BYTES: usize = 500;

/// Small work gets one phase. Complex work is researched first and verified afterwards.
pub fn draft(tasks: &[Task], in_order: bool, phased_above: u8) -> Result<Plan, PlanError> {
    let complexity = hardest(tasks);
    let mut plan = Plan::default();
    if complexity.0 <= phased_above {
        plan.add(tasks, in_order, "Work")?;
        return Ok(plan);
    }
    let goal = goal(tasks);
    let mut study = vec![(
        "researcher",
        "Research the code and the prior decisions behind",
    )];
    if complexity.0 > 50 {
        study.push(("architect", "Design the approach to"));
    }
    let studied = plan.add_steps("Research", &study, &goal, &[]);
    let built = plan.add(tasks, in_order, "Implementation")?;
    for todo in &mut plan.todos[studied.len()..] {
        todo.dependencies.extend(studied.iter().cloned());
    }
    let mut checks = vec![
        ("bug-triage", "Run the tests and triage failures after"),
        ("code-review", "Review the change for"),
    ];
    if tasks.iter().any(Task::is_risky) {
        checks.push(("security-audit", "Audit the security of"));
    }
    plan.add_steps("Verification", &checks, &goal, &built);
    Ok(plan)
}

fn hardest(tasks: &[Task]) -> Complexity {
    tasks.iter().map(Task::complexity).max().unwrap_or_default()
}

fn goal(tasks: &[Task]) -> String {
    brief(
        &tasks
            .iter()
            .take(20)
            .map(|task| task.description.as_str())
            .collect::<Vec<_>>()
            .join("; "),
        160,
    )
}

impl Plan {
    /// Adds the tasks as a new phase, but for those that are open todos already. Returns each task's todo id.
    /// After an error the plan is half changed.
    pub fn add(
        &mut self,
        tasks: &[Task],
        in_order: bool,
        phase: &str,
    ) -> Result<Vec<String>, PlanError> {
        if tasks.is_empty() || tasks.iter().any(|task| task.description.trim().is_empty()) {
            return Err(PlanError::NoTask);
        }
        if self.todos.len() + tasks.len() > MAX_TODOS {
            return Err(PlanError::TooMany(MAX_TODOS));
        }
        let positions = self.place(tasks, phase);
        let ids: Vec<String> = positions
            .iter()
            .map(|&position| self.todos[position].id.clone())
            .collect();
        let named = self.names(tasks, &ids)?;
        for (index, (task, &position)) in tasks.iter().zip(&positions).enumerate() {
            let mut needed = Vec::new();
            if in_order && index > 0 {
                needed.push(&ids[index - 1]);
            }
            for name in task.dependencies.iter().map(|name| name.text()) {
                needed.push(named.get(&name).ok_or(PlanError::UnknownDependency(name))?);
            }
            let dependencies = &mut self.todos[position].dependencies;
            dependencies.extend(needed.into_iter().cloned());
            dependencies.sort();
            dependencies.dedup();
        }
        self.refuse_cycles()?;
        if self.goal.is_empty() {
            self.goal = goal(tasks);
        }
        self.complexity = self.complexity.max(hardest(tasks));
        self.touched_at = now();
        Ok(ids)
    }

    /// Makes the todos pending, and with them all that they wait for.
    pub fn make_pending(&mut self, mut ids: Vec<String>, until: Time) {
        let mut unvisited: HashMap<String, &mut Todo> = self
            .todos
            .iter_mut()
            .map(|todo| (todo.id.clone(), todo))
            .collect();
        while let Some(id) = ids.pop() {
            if let Some(todo) = unvisited.remove(&id).filter(|todo| !todo.done) {
                todo.pending_until = Some(until);
                ids.extend(todo.dependencies.iter().cloned());
            }
        }
    }

    /// Finds or makes each task's todo, the most urgent first, and returns its position.
    fn place(&mut self, tasks: &[Task], phase: &str) -> Vec<usize> {
        let open = self.todos.iter().enumerate().filter(|(_, todo)| !todo.done);
        let mut known: HashMap<String, usize> = open
            .map(|(position, todo)| (todo.task.clone(), position))
            .collect();
        let mut by_urgency: Vec<_> = tasks.iter().enumerate().collect();
        by_urgency.sort_by_key(|(_, task)| Reverse(task.urgency()));
        let (first_new, mut positions) = (self.todos.len(), vec![0; tasks.len()]);
        for (index, task) in by_urgency {
            let text = brief(&task.description, MAX_TASK_BYTES);
            positions[index] = known.remove(&text).unwrap_or_else(|| {
                let id = format!(
                    "{}.{}",
                    self.phases.len() + 1,
                    self.todos.len() - first_new + 1
                );
                let (specialist, complexity) =
                    (Some(task.specialist().into()), Some(task.complexity()));
                self.todos.push(Todo {
                    id,
                    task: text,
                    specialist,
                    complexity,
                    ..Todo::default()
                });
                self.todos.len() - 1
            });
            if let Some(name) = &task.id {
                self.todos[positions[index]].alias = Some(brief(&name.text(), 100));
            }
        }
        if self.todos.len() > first_new {
            self.phases.push(phase.into());
        }
        positions
    }

    /// The todo id for each name that a dependency may use. Later kinds of name win.
    fn names(&self, tasks: &[Task], ids: &[String]) -> Result<HashMap<String, String>, PlanError> {
        let mut named: HashMap<_, _> = self
            .todos
            .iter()
            .map(|todo| (todo.id.clone(), todo.id.clone()))
            .collect();
        named.extend(
            self.todos
                .iter()
                .filter_map(|todo| Some((todo.alias.clone()?, todo.id.clone()))),
        );
        let unnamed = tasks
            .iter()
            .zip(ids)
            .enumerate()
            .filter(|(_, (task, _))| task.id.is_none());
        named.extend(unnamed.map(|(index, (_, id))| ((index + 1).to_string(), id.clone())));
        let mut given = HashMap::new();
        for (name, id) in tasks
            .iter()
            .zip(ids)
            .filter_map(|(task, id)| Some((task.id.as_ref()?.text(), id)))
        {
            if given.insert(name.clone(), id.clone()).is_some() {
                return Err(PlanError::RepeatedId(name));
            }
        }
        named.extend(given);
        Ok(named)
    }

    /// Plays the plan through. Whatever never gets ready waits, in the end, for itself.
    fn refuse_cycles(&self) -> Result<(), PlanError> {
        let mut waiting_for: HashMap<&str, Vec<usize>> = HashMap::new();
        for (position, todo) in self.todos.iter().enumerate() {
            todo.dependencies
                .iter()
                .for_each(|id| waiting_for.entry(id).or_default().push(position));
        }
        let mut left: Vec<usize> = self
            .todos
            .iter()
            .map(|todo| todo.dependencies.len())
            .collect();
        let mut ready: Vec<usize> = (0..left.len())
            .filter(|&position| left[position] == 0)
            .collect();
        while let Some(position) = ready.pop() {
            for next in waiting_for
                .remove(self.todos[position].id.as_str())
                .unwrap_or_default()
            {
                left[next] -= 1;
                ready.extend((left[next] == 0).then_some(next));
            }
        }
        left.iter()
            .position(|&count| count > 0)
            .map_or(Ok(()), |stuck| {
                Err(PlanError::Cycle(self.todos[stuck].task.clone()))
            })
    }

    fn add_steps(
        &mut self,
        phase: &str,
        steps: &[(&str, &str)],
        goal: &str,
        after: &[String],
    ) -> Vec<String> {
        self.phases.push(phase.into());
        let ids: Vec<String> = (1..=steps.len())
            .map(|number| format!("{}.{number}", self.phases.len()))
            .collect();
        self.todos.extend(
            steps
                .iter()
                .zip(&ids)
                .map(|(&(specialist, step), id)| Todo {
                    id: id.clone(),
                    task: format!("{step}: {goal}"),
                    specialist: Some(specialist.into()),
                    dependencies: after.to_vec(),
                    ..Todo::default()
                }),
        );
        ids
    }
}
