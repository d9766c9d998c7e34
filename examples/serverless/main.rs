//! A host for serverless handlers. Each event gets a fresh runtime, and the cache makes those start hot.

use thermos::{HostError, Runtime, Value, json};

fn price_of((item,): (String,)) -> Result<u32, HostError> {
    match item.as_str() {
        "tea" => Ok(250),
        "soup" => Ok(480),
        _ => Err(format!("we have no {item}").into()),
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let handler = std::env::args().nth(1).ok_or("give the path of a handler")?;
    for order in [json!({ "tea": 2 }), json!({ "cake": 1 }), json!({ "tea": 1, "soup": 3 })] {
        let mut runtime = Runtime::builder().function("priceOf", price_of).load(&handler)?;
        let response: Value = runtime.call("handler", (json!({ "order": order }),))?;
        println!("{}: {} {}", runtime.report().load.name(), response["status"], response["body"]);
    }
    Ok(())
}
