//! Jobs that outside clients start: a tenant's switch, and its slots.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Hub;
use crate::digest::random_id;
use crate::store::{Lease, epoch_ms, key};
use crate::{Action, Caller, Error, ErrorKind, Result, Role, nearest};

const SWITCH: &str = "outside-jobs";
const SLOT: &str = "job-slot";
const TERM: Duration = Duration::from_secs(30);
/// How long the start of a task is kept, if a crash leaves it behind.
const TASK_LIFETIME: Duration = Duration::from_secs(7 * 24 * 3600);
const MAX_TASK_BYTES: usize = 100_000;

/// Starts and limits the jobs that outside clients ask for. Get it from [`Hub::jobs`].
#[derive(Debug, Clone, Copy)]
pub struct Jobs<'a> {
    hub: &'a Hub,
    term: Duration,
}

/// Work that an outside client has given to an agent.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Job {
    /// What the client was told.
    pub id: String,
    /// What to do, as the client wrote it.
    pub task: String,
    /// Whom to run it as: with the job's agent and id, and [started outside](Caller::started_outside).
    pub caller: Caller,
}

/// A job that holds a slot.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunningJob {
    /// Its id.
    pub id: String,
    /// The agent that works on it.
    pub agent: String,
    /// Who started it.
    pub user: String,
    /// How its task begins. Only that user and admins see it.
    pub task: Option<String>,
    /// When it started. In JSON, milliseconds since 1970.
    #[serde(with = "epoch_ms")]
    pub started_at: SystemTime,
}

impl Hub {
    /// The jobs that outside clients start.
    pub fn jobs(&self) -> Jobs<'_> {
        Jobs { hub: self, term: TERM }
    }
}

impl Jobs<'_> {
    /// How many jobs of one tenant run at once, over all processes.
    pub const SLOTS: usize = 5;

    /// Sets how long a slot outlasts a process that dies: from a second to an hour, by default 30 seconds.
    #[must_use]
    pub fn with_lease(self, term: Duration) -> Self {
        Self { term: term.clamp(Duration::from_secs(1), Duration::from_secs(3600)), ..self }
    }

    /// Whether outside clients may start jobs in the tenant of `person`. At first they may not.
    pub async fn is_enabled(&self, person: &Caller) -> Result<bool> {
        Ok(self.hub.shelf(person).get(SWITCH).await?.is_some_and(|(is_on, _)| is_on))
    }

    /// Sets that switch, from the next call on any replica. Jobs that are running go on.
    pub async fn enable(&self, admin: &Caller, enabled: bool) -> Result<()> {
        self.hub.permit(admin, Action::OutsideJobs)?;
        self.hub.shelf(admin).edit(SWITCH, |is_on| *is_on = enabled).await.map(drop)
    }

    /// Refuses unless the tenant's switch is on.
    pub async fn check_enabled(&self, person: &Caller) -> Result<()> {
        let message = "tasks from outside clients are turned off; an admin can turn them on";
        let refusal = || Error::new(ErrorKind::Denied, message);
        self.is_enabled(person).await?.then_some(()).ok_or_else(refusal)
    }

    /// The tenant's running jobs, oldest first.
    pub async fn running(&self, person: &Caller) -> Result<Vec<RunningJob>> {
        let prefix = key(&[SLOT, ""]);
        let mut jobs: Vec<RunningJob> = Lease::notes(self.hub.shelf(person), &prefix).await?;
        jobs.sort_by_key(|job| job.started_at);
        let is_shown =
            |job: &&mut RunningJob| job.user == person.user || person.role >= Role::Admin;
        for job in jobs.iter_mut().filter(is_shown) {
            let task = self.hub.shelf(person).get_sealed(&task_key(&job.id)).await?;
            job.task = task.map(|(task, _)| task);
        }
        Ok(jobs)
    }

    /// Takes a slot, starts `run` in the background for the agent of `caller`, and gives the job's id.
    ///
    /// The slot is held until that future ends or panics. With no slot free, the error is of kind
    /// [`LimitExceeded`](ErrorKind::LimitExceeded) and says what is running.
    pub async fn start<F>(
        &self,
        caller: &Caller,
        task: &str,
        run: impl FnOnce(Job) -> F + Send + 'static,
    ) -> Result<String>
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        self.check_enabled(caller).await?;
        if task.trim().is_empty() || task.len() > MAX_TASK_BYTES {
            let reason = format!("`task` has to say what to do, in up to {MAX_TASK_BYTES} bytes");
            return Err(crate::error::invalid(&reason));
        }
        let id = format!("job_{}", random_id()?);
        let note = RunningJob {
            id: id.clone(),
            agent: caller.agent.clone(),
            user: caller.user.clone(),
            task: None,
            started_at: epoch_ms::now(),
        };
        let marked = caller.clone().with_job(&id).started_outside();
        let slot = Slot { hub: self.hub.clone(), caller: marked.clone(), note, term: self.term };
        let Some(lease) = slot.take().await? else {
            return Err(full(&self.running(caller).await?));
        };
        let (shelf, start) = (self.hub.shelf(caller), nearest::short(task));
        let ends = Some(SystemTime::now() + TASK_LIFETIME);
        if let Err(error) = shelf.put_sealed(&task_key(&id), Value::Null, &start, None, ends).await
        {
            lease.release().await;
            return Err(error);
        }
        let job = Job { id: id.clone(), task: task.to_owned(), caller: marked };
        tokio::spawn(slot.hold(lease, async move { run(job).await }));
        Ok(id)
    }
}

/// One job's claim on any of its tenant's slots.
struct Slot {
    hub: Hub,
    caller: Caller,
    note: RunningJob,
    term: Duration,
}

impl Slot {
    async fn take(&self) -> Result<Option<Lease>> {
        for number in 0..Jobs::SLOTS {
            let (shelf, key) = (self.hub.shelf(&self.caller), key(&[SLOT, &number.to_string()]));
            if let Some(lease) = Lease::take(shelf, &key, &self.note, self.term).await? {
                return Ok(Some(lease));
            }
        }
        Ok(None)
    }

    async fn hold(self, mut lease: Lease, work: impl Future<Output = Result<()>> + Send + 'static) {
        // A task of its own, so that a panic in it still frees the slot.
        let (mut work, job) = (tokio::spawn(work), &self.note.id);
        tokio::select! {
            ended = &mut work => match ended {
                Ok(Ok(())) => {}
                Ok(Err(error)) => tracing::warn!(job, %error, "a job failed"),
                Err(_) => tracing::warn!(job, "a job panicked"),
            },
            () = self.keep(&mut lease) => {
                work.abort();
                tracing::warn!(job, "a job was stopped: its slot lapsed, and none is free");
            }
        }
        lease.release().await;
        if let Err(error) = self.hub.shelf(&self.caller).remove(&task_key(job)).await {
            tracing::debug!(job, %error, "a job's task is left to expire");
        }
        self.hub.end_job(&self.caller.tenant, job).await;
    }

    /// A lease lapses when the machine sleeps or the store is away. The job then goes on if there is room.
    async fn keep(&self, lease: &mut Lease) {
        loop {
            lease.keep().await;
            // It counts as lost a little before it expires, and would stand in its own way.
            tokio::time::sleep(self.term / 4).await;
            *lease = loop {
                match self.take().await {
                    Ok(Some(lease)) => break lease,
                    Ok(None) => return,
                    Err(_) => tokio::time::sleep(self.term / 4).await,
                }
            };
        }
    }
}

fn task_key(job: &str) -> String {
    key(&["job", job])
}

fn full(running: &[RunningJob]) -> Error {
    let mut message = format!("all {} job slots are in use; try again when one ends", Jobs::SLOTS);
    for RunningJob { id, agent, user, task, started_at } in running {
        let age = started_at.elapsed().unwrap_or_default().as_secs();
        // Quoted, so that a task cannot pass for a line of ours.
        let task = task.as_ref().map(|task| format!(": {task:?}")).unwrap_or_default();
        message.push_str(&format!("\n{id}, agent {agent:?} for {user:?}, {age} s ago{task}"));
    }
    Error::new(ErrorKind::LimitExceeded, message)
}
