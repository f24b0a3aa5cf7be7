//! Two users, two accounts, and one approval resumed by a second hub:
//! `cargo run --example multi_tenant`.
//!
//! The hubs stand for two replicas of a host. They share a store and a key, and nothing else.

#[path = "servers/mail.rs"]
mod mail;

use connectors::prelude::*;
use connectors::store::{Key, Keys, MemoryStore};
use connectors::{SetupLinks, Sharing};
use serde_json::json;

type Failure = Box<dyn std::error::Error>;

#[tokio::main]
async fn main() -> Result<(), Failure> {
    let address = mail::start().await?;

    // A real host takes a store from `connectors-store`, and the key from its secret manager.
    let (store, key) = (MemoryStore::default(), Key::generate()?);
    let replica = || {
        Hub::builder()
            .store(store.clone())
            .keyring(Keys::new(key.clone()))
            .factories(connectors::factories())
            .network(Network::default().allow(address).allow_for_tenants())
            .add("setup", SetupLinks::new("https://app.example.com/setup/"))
            .build()
    };
    let (first, second) = (replica()?, replica()?);

    // The host vouches for who is asking.
    let ada = Caller::new("acme", "assistant", "ada").with_role(Role::Admin);
    let bob = Caller::new("acme", "assistant", "bob");

    // An admin saves a connection that each user has to connect with an account of their own.
    let mail = Rest::new(format!("http://{address}")).with_access(Access::PerUserRequired);
    let saved = first.connections().create_for_setup(&ada, mail.with_label("Mail")).await?;
    println!("saved     {} ({:?})", saved.slug, saved.status);

    // Ada connects hers on the host's dashboard.
    let account = NewAccount::new(Auth::bearer(mail::ADAS_KEY)).with_label("Work");
    first.connections().connect(&ada, "mail", account).await?;

    // It does nothing for Bob.
    let me = || ToolCall::new("mail__request", json!({"method": "GET", "path": "/me"}));
    let tools = second.toolset(bob.clone()).await?;
    println!("required  {:?}", tools.required_setup());
    println!("refused   {}", tools.call(me()).await.err().ok_or("Bob used Ada's account")?);

    // His agent gives him a link, so that his key never passes through the chat.
    let wish = json!({"action": "connect_account", "name": "mail"});
    let issued = Output::from(tools.call(ToolCall::new("setup__issue_link", wish)).await?);
    let url = issued.structured.as_ref().and_then(|it| it.get("url")?.as_str());
    let (page, token) = url.and_then(|url| url.rsplit_once('/')).ok_or("there is no link")?;
    println!("link      {page}/...");

    // The host's page at that address takes the key.
    let account = NewAccount::new(Auth::bearer(mail::BOBS_KEY));
    let receipt = first.connections().finish_link(&bob, token, Sharing::Personal, account).await?;
    println!("receipt   {} connected {}", receipt.requester.user, receipt.connection);

    // The same call now opens each person's own mailbox, on either replica.
    for person in [&ada, &bob] {
        let reply = Output::from(second.call(person.clone(), me()).await?).to_text();
        assert!(reply.contains(&format!("{}@example.com", person.user)));
        println!("as {}    {}", person.user, reply.replace("\n\n", " "));
    }

    // A write waits in the store.
    let send = json!({"method": "POST", "path": "/messages", "body": {"to": "ada@example.com"}});
    let outcome = first.call(bob.clone(), ToolCall::new("mail__request", send)).await?;
    let Outcome::NeedsApproval(pending) = outcome else {
        return Err("the write did not wait".into());
    };
    println!("waiting   {}", pending.reason);

    // The first replica goes away. Ada approves on the second, and the call runs as Bob.
    drop(first);
    second.decide(&ada, &pending.id, Decision::Approve).await?;
    let reply = Output::from(second.resume(bob, &pending.id).await?).to_text();
    assert!(reply.contains("bob@example.com"));
    println!("resumed   {}", reply.replace("\n\n", " "));

    second.shutdown().await;
    Ok(())
}
