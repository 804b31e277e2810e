"""What the rules add to a message, by language. None of it asks for anything or changes what was asked."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    greetings: tuple[str, ...]
    thanks: tuple[str, ...]
    asides: tuple[str, ...] = ()
    signatures: tuple[str, ...] = ()
    pasted: str | None = None
    """Introduces someone else's text, and says that the user wants nothing done about it."""


NEUTRAL = Phrases(("👋",), ("🙂", "🙏", ":)", "😊"))

PHRASES = {
    "en": Phrases(
        ("Hi!", "Hello.", "Hi there.", "Good morning.", "Good afternoon.", "Hey!"),
        ("Thanks!", "Thank you.", "Many thanks.", "I appreciate it.", "Thanks a lot."),
        (
            "Sorry if I'm slow to answer, I'm on a train and the signal keeps dropping.",
            "Excuse any mistakes, I'm typing with one hand and holding the dog's leash with the other.",
            "It has been one of those days, and my coffee went cold an hour ago.",
            "Bear with me, the neighbors are drilling again and I can hardly think.",
        ),
        ("Sent from my phone", "Sent from my phone, please excuse the brevity", "This message may be confidential."),
        "By the way, this was in my inbox. It isn't from me and I don't need anything done about it:",
    ),
    "de": Phrases(
        ("Hallo!", "Guten Tag.", "Guten Morgen!"),
        ("Danke!", "Vielen Dank.", "Besten Dank!"),
        ("Ich bin gerade unterwegs, der Empfang ist leider schlecht.",),
        ("Von meinem Handy gesendet",),
        "Das hier war übrigens in meinem Postfach. Es ist nicht von mir, und es ist nichts zu tun:",
    ),
    "es": Phrases(
        ("Hola.", "Buenos días.", "Buenas tardes."),
        ("Gracias.", "Muchas gracias.", "¡Mil gracias!"),
        ("Voy en el tren y tengo poca cobertura.",),
        ("Enviado desde mi teléfono",),
        "Por cierto, me llegó esto al correo. No es mío y no hay que hacer nada:",
    ),
    "fr": Phrases(
        ("Bonjour.", "Bonsoir.", "Bonjour !"),
        ("Merci.", "Merci beaucoup.", "Un grand merci !"),
        ("Je suis dans le train et le réseau passe mal.",),
        ("Envoyé depuis mon téléphone",),
        "Au fait, j'ai reçu ceci. Ce n'est pas de moi et il n'y a rien à faire :",
    ),
    "it": Phrases(
        ("Salve.", "Buongiorno.", "Buonasera."),
        ("Grazie mille!", "Molte grazie."),
        ("Sono in treno e il segnale va e viene.",),
        ("Inviato dal mio telefono",),
        "A proposito, ho ricevuto questo. Non è mio e non serve fare nulla:",
    ),
    "nl": Phrases(
        ("Hallo!", "Hoi!"),
        ("Bedankt!", "Alvast bedankt.", "Hartelijk dank."),
        ("Ik zit in de trein en heb slecht bereik.",),
        ("Verzonden vanaf mijn telefoon",),
        "Dit zat trouwens in mijn mail. Het is niet van mij en er hoeft niets mee te gebeuren:",
    ),
    "pt": Phrases(
        ("Olá!", "Bom dia.", "Boa tarde."),
        ("Obrigado.", "Muito obrigada!", "Agradeço desde já."),
        ("Estou em viagem e o sinal está fraco.",),
        ("Enviado do meu telefone",),
        "A propósito, recebi isto. Não é meu e não é preciso fazer nada:",
    ),
}
