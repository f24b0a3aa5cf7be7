//! The `connectors` command: check, list, call and serve governed tools.

mod args;
mod ask;
mod call;
mod catalog;
mod check;
mod import;
mod key_file;
mod login;
mod problems;
mod rediscover;
mod rotate;
mod sdk;
mod serve;
mod setup;
mod signals;
mod state;
mod status;
mod terminal;
mod tools;
mod waiting;

use std::process::ExitCode;

use clap::Parser as _;
use connectors::{Config, Hub};

use self::args::{Args, Command, HubCommand, Options};
use self::signals::Signals;
use self::status::{Failure, Status};

fn main() -> ExitCode {
    let args = Args::parse();
    setup::logging();
    let status = on_runtime(run(args)).unwrap_or_else(|failure| {
        terminal::note(format_args!("error: {}", failure.message));
        failure.status
    });
    ExitCode::from(status as u8)
}

fn on_runtime(work: impl Future<Output = Result<Status, Failure>>) -> Result<Status, Failure> {
    // The work is waiting for I/O, and one thread hands a message on sooner than several.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A read of stdin cannot be cancelled, and dropping the runtime would wait for it.
    runtime.shutdown_background();
    result
}

async fn run(Args { options, command }: Args) -> Result<Status, Failure> {
    let command = match command {
        Command::OnHub(command) => command,
        Command::Catalog { words } => return catalog::run(&options, &words).await,
        Command::Import { file } => return import::run(&file).await,
        Command::RotateKey => return rotate::run(&options).await,
        Command::Schema => {
            terminal::print_json(&Config::schema(&connectors::factories())).await?;
            return Ok(Status::Done);
        }
    };
    let hub = setup::hub(&options).await?;
    // Before any child starts, so that no signal can leave one behind.
    let mut signals = Signals::listen()?;
    let result = tokio::select! {
        result = run_on(&hub, &options, &command) => result,
        () = signals.next() => match command {
            HubCommand::Serve(_) => Ok(Status::Done),
            _ => Err(Failure::failed("interrupted")),
        },
    };
    hub.shutdown().await;
    result
}

async fn run_on(hub: &Hub, options: &Options, command: &HubCommand) -> Result<Status, Failure> {
    match command {
        HubCommand::Check { slug } => check::run(hub, options, slug.as_deref()).await,
        HubCommand::Tools(args) => tools::run(hub, options, args).await,
        HubCommand::Call(args) => call::run(hub, options, args).await,
        HubCommand::Pending => waiting::list(hub, options).await,
        HubCommand::Approve { id } => waiting::approve(hub, options, id).await,
        HubCommand::Deny { id, reason } => waiting::deny(hub, options, id, reason.clone()).await,
        HubCommand::Resume { id, replies } => waiting::resume(hub, options, id, replies).await,
        HubCommand::Login(args) => login::run(hub, options, args).await,
        HubCommand::Rediscover(args) => rediscover::run(hub, options, args).await,
        HubCommand::Sdk { slug } => sdk::run(hub, options, slug).await,
        HubCommand::Serve(args) => serve::run(hub, options, args).await,
    }
}
