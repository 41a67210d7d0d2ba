package dev.sluice.examples;

// @start region=hello
import dev.sluice.common.KafkaConnection;
import dev.sluice.common.TaskType;
import dev.sluice.consumer.Worker;
import dev.sluice.producer.Publisher;

public class Hello {
    record Person(String name) {}

    static final TaskType<Person> GREET = TaskType.json("hello", "greet", Person.class);

    public static void main(String[] args) {
        var kafka = KafkaConnection.to(args[0]);
        try (var worker = Worker.builder(kafka)
                        .handle(GREET, (person, task) -> task.result("hello " + person.name()))
                        .start();
                var publisher = Publisher.connect(kafka)) {
            var greeting = publisher.call(GREET.task(new Person("ada")), String.class);
            System.out.println(greeting.join());
        }
    }
}
// @end
