package dev.sluice.common.internal.json;

import com.fasterxml.jackson.annotation.JsonFormat;
import dev.sluice.common.internal.text.Text;
import java.io.Serial;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.util.JsonParserSequence;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.BeanProperty;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.PropertyName;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.util.NameTransformer;
import tools.jackson.databind.util.TokenBuffer;

/**
 * Refuses an object that has fields, none of which its class knows: it was meant for another class, or is spelled in
 * another style, and would be read as all nulls. An object whose first field is known costs one comparison.
 */
public final class KnownFields extends ValueDeserializerModifier {
    @Serial
    private static final long serialVersionUID = 1L;

    private static final int MAX_NAMED = 8;
    private static final JsonFormat.Feature ANY_CASE = JsonFormat.Feature.ACCEPT_CASE_INSENSITIVE_PROPERTIES;

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier supplier, ValueDeserializer<?> usual) {
        if (!(usual instanceof BeanDeserializerBase reader)
                || takesOtherFields(reader, supplier.get())
                || Boolean.TRUE.equals(
                        supplier.findExpectedFormat(supplier.getBeanClass()).getFeature(ANY_CASE))) {
            return usual;
        }
        BeanDescription bean = supplier.get();
        AnnotationIntrospector annotations = config.getAnnotationIntrospector();
        List<String> names = new ArrayList<>();
        Set<String> known = new HashSet<>();
        for (BeanPropertyDefinition property : bean.findProperties()) {
            names.add(property.getName());
            AnnotatedMember member = property.getPrimaryMember();
            if (member == null) {
                continue;
            }
            if (annotations.findUnwrappingNameTransformer(config, member) != null
                    || Boolean.TRUE.equals(annotations.hasAnySetter(config, member))) {
                return usual;
            }
            Objects.requireNonNullElse(annotations.findPropertyAliases(config, member), List.<PropertyName>of())
                    .forEach(alias -> known.add(alias.getSimpleName()));
        }
        // A class with nothing in it loses nothing, and its publisher may add a first field.
        if (names.isEmpty() && WholeObjects.stateOf(bean).isEmpty()) {
            return usual;
        }
        known.addAll(names);
        known.addAll(WholeObjects.ignoredIn(config, bean));
        return new Reader(usual, names, known);
    }

    private static boolean takesOtherFields(BeanDeserializerBase reader, BeanDescription bean) {
        return bean.findAnySetterAccessor() != null
                || bean.getObjectIdInfo() != null
                || reader.getValueInstantiator().canCreateUsingDelegate()
                || Throwable.class.isAssignableFrom(bean.getBeanClass());
    }

    private static final class Reader extends DelegatingDeserializer {
        private final List<String> names;
        private final Set<String> known;
        private final @Nullable String usualFirst;

        Reader(ValueDeserializer<?> usual, List<String> names, Set<String> known) {
            super(usual);
            this.names = names;
            this.known = known;
            usualFirst = names.isEmpty() ? null : names.get(0);
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> changed) {
            return new Reader(changed, names, known);
        }

        @Override
        public ValueDeserializer<?> createContextual(DeserializationContext context, BeanProperty property) {
            return Boolean.TRUE.equals(findFormatFeature(context, property, handledType(), ANY_CASE))
                    ? context.handleSecondaryContextualization(
                            _delegatee, property, context.constructType(handledType()))
                    : super.createContextual(context, property);
        }

        /** It then shares one object with its owner. */
        @Override
        @SuppressWarnings("unchecked") // It reads a bean, whatever its class.
        public ValueDeserializer<Object> unwrappingDeserializer(DeserializationContext context, NameTransformer names) {
            return (ValueDeserializer<Object>) _delegatee.unwrappingDeserializer(context, names);
        }

        @Override
        public Object deserialize(JsonParser in, DeserializationContext context) {
            if (in.isExpectedStartObjectToken()) {
                in.nextToken();
            }
            boolean startsUnknown = in.hasToken(JsonToken.PROPERTY_NAME) && !isKnown(in.currentName());
            return _delegatee.deserialize(startsUnknown ? lookAhead(in, context) : in, context);
        }

        private boolean isKnown(String name) {
            return name.equals(usualFirst) || known.contains(name);
        }

        /** Reads up to a known field, and returns a parser that starts over: a type's id can be among the others. */
        private JsonParser lookAhead(JsonParser in, DeserializationContext context) {
            TokenBuffer passed = context.bufferForInputBuffering(in);
            List<String> unknown = new ArrayList<>();
            do {
                if (unknown.size() <= MAX_NAMED) {
                    unknown.add(in.currentName());
                }
                passed.copyCurrentStructure(in);
                if (in.nextToken() != JsonToken.PROPERTY_NAME) {
                    context.reportInputMismatch(
                            this,
                            "the object has only the fields %s, but %s has %s; use the same names on both sides",
                            listed(unknown),
                            handledType().getSimpleName(),
                            names.isEmpty() ? "none that JSON can set" : listed(names));
                }
            } while (!known.contains(in.currentName()));
            JsonParser again = JsonParserSequence.createFlattened(true, passed.asParser(context, in), in);
            again.nextToken();
            return again;
        }

        private static String listed(List<String> names) {
            return names.stream().limit(MAX_NAMED).map(Text::quote).collect(Collectors.joining(", "))
                    + (names.size() > MAX_NAMED ? " and more" : "");
        }
    }
}
