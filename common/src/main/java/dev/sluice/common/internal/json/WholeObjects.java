package dev.sluice.common.internal.json;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.Serial;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.SerializationConfig;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.MapperConfig;
import tools.jackson.databind.introspect.AnnotatedField;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.jsontype.TypeSerializer;
import tools.jackson.databind.ser.ValueSerializerModifier;
import tools.jackson.databind.ser.bean.BeanSerializerBase;
import tools.jackson.databind.ser.impl.UnknownSerializer;
import tools.jackson.databind.ser.std.DelegatingSerializer;

/**
 * Refuses to write an object that would arrive with part of it missing. Records and ordinary beans cannot, and cost
 * nothing. A class with a field in doubt, one with no getter or no way to be set, has each object read back and compared.
 */
public final class WholeObjects extends ValueSerializerModifier {
    @Serial
    private static final long serialVersionUID = 1L;

    private final ObjectMapper unchecked;

    /** {@code unchecked} is the same mapper without this check. */
    public WholeObjects(ObjectMapper unchecked) {
        this.unchecked = unchecked;
    }

    @Override
    public ValueSerializer<?> modifySerializer(
            SerializationConfig config, BeanDescription.Supplier supplier, ValueSerializer<?> usual) {
        boolean byFields = usual instanceof BeanSerializerBase || usual instanceof UnknownSerializer;
        if (!byFields || supplier.getBeanClass().isRecord()) {
            return usual;
        }
        BeanDescription bean = supplier.get();
        Set<String> ignored = ignoredIn(config, bean);
        Set<String> written = namesOf(bean, BeanPropertyDefinition::couldSerialize);
        Set<String> read = namesOf(
                unchecked._deserializationContext().introspectBeanDescription(bean.getType()),
                property -> property.hasSetter() || property.hasConstructorParameter() || property.hasField());
        AnnotationIntrospector annotations = config.getAnnotationIntrospector();
        List<Field> doubtful = new ArrayList<>();
        List<Field> unwritten = new ArrayList<>();
        for (AnnotatedField field : stateOf(bean)) {
            String name = field.getName();
            boolean leftOut = ignored.contains(name)
                    || annotations.hasIgnoreMarker(config, field)
                    || annotations.findPropertyAccess(config, field) == JsonProperty.Access.WRITE_ONLY
                    || annotations.findInjectableValue(config, field) != null;
            if (leftOut || (written.contains(name) && read.contains(name))) {
                continue;
            }
            doubtful.add(field.getAnnotated());
            if (!written.contains(name)) {
                unwritten.add(field.getAnnotated());
            }
        }
        return doubtful.isEmpty() ? usual : new Writer(usual, unchecked, doubtful, unwritten);
    }

    /** The fields that make up an object's value, as far as reflection may read them. */
    static List<AnnotatedField> stateOf(BeanDescription bean) {
        List<AnnotatedField> state = new ArrayList<>();
        for (AnnotatedField field : bean.getClassInfo().fields()) {
            if (!Modifier.isTransient(field.getModifiers())
                    && field.getAnnotated().trySetAccessible()) {
                state.add(field);
            }
        }
        return state;
    }

    /** The names that the class's annotations leave out on purpose. */
    static Set<String> ignoredIn(MapperConfig<?> config, BeanDescription bean) {
        Set<String> ignored = new HashSet<>(bean.getIgnoredPropertyNames());
        var listed = config.getDefaultPropertyIgnorals(bean.getBeanClass(), bean.getClassInfo());
        if (listed != null) {
            ignored.addAll(listed.getIgnored());
        }
        return ignored;
    }

    private static Set<String> namesOf(BeanDescription bean, Predicate<BeanPropertyDefinition> wanted) {
        return bean.findProperties().stream()
                .filter(wanted)
                .map(BeanPropertyDefinition::getInternalName)
                .collect(Collectors.toSet());
    }

    private static final class Writer extends DelegatingSerializer {
        private final ObjectMapper unchecked;
        private final List<Field> doubtful;
        private final List<Field> unwritten;

        Writer(ValueSerializer<?> usual, ObjectMapper unchecked, List<Field> doubtful, List<Field> unwritten) {
            super(usual);
            this.unchecked = unchecked;
            this.doubtful = doubtful;
            this.unwritten = unwritten;
        }

        @Override
        protected ValueSerializer<Object> newDelegatingInstance(ValueSerializer<?> changed) {
            return new Writer(changed, unchecked, doubtful, unwritten);
        }

        @Override
        public void serialize(Object value, JsonGenerator out, SerializationContext context) {
            check(value);
            super.serialize(value, out, context);
        }

        @Override
        public void serializeWithType(
                Object value, JsonGenerator out, SerializationContext context, TypeSerializer type) {
            check(value);
            super.serializeWithType(value, out, context, type);
        }

        private void check(Object value) {
            List<Field> lost = lostFrom(value);
            if (!lost.isEmpty()) {
                throw new IllegalArgumentException("JSON would lose these fields of "
                        + value.getClass().getName() + ": "
                        + lost.stream().map(Field::getName).collect(Collectors.joining(", "))
                        + "; make it a record, give them getters and setters or @JsonProperty, or mark them transient");
            }
        }

        private List<Field> lostFrom(Object value) {
            byte[] json = unchecked.writeValueAsBytes(value);
            Object copy;
            try {
                copy = unchecked.readValue(json, value.getClass());
            } catch (JacksonException e) {
                // A class that is only ever written is read as another class, or in another language.
                Set<Object> shown = new HashSet<>(unchecked.readTree(json).values());
                return unwritten.stream()
                        .filter(field -> !shown.contains(treeOf(field, value)))
                        .toList();
            }
            return doubtful.stream()
                    .filter(field -> !treeOf(field, value).equals(treeOf(field, copy)))
                    .toList();
        }

        /** The field's value as JSON, since its class need not have {@code equals}, or else as it is. */
        private Object treeOf(Field field, Object owner) {
            Object value;
            try {
                value = field.get(owner);
            } catch (IllegalAccessException e) {
                throw new IllegalStateException(e);
            }
            try {
                return unchecked.readTree(unchecked.writeValueAsBytes(value));
            } catch (JacksonException e) {
                return value;
            }
        }
    }
}
