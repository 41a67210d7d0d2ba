package dev.sluice.examples;

import dev.sluice.examples.Mail.Email;
import java.io.IOException;

/** Stands for a mail server's client. */
interface Smtp {
    Smtp PRINTING = email -> System.out.println("to " + email.userId() + ": " + email.body());

    void send(Email email) throws IOException;
}
